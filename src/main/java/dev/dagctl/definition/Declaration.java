package dev.dagctl.definition;

import dev.dagctl.model.Resource;

/** An object other than a task as it was read, beside the graphs or as a node's table. */
record Declaration(Text key, Resource resource, PropertyValues settings) {
    /** A stretch of a property's value, or else the value, or else the object's name. */
    Place place(String property, int start, int end) {
        return settings.sql(property)
                .filter(text -> end > start)
                .map(text -> {
                    // The value is the text without the blank space before it.
                    int shift =
                            text.value().length() - text.value().stripLeading().length();
                    return text.at(start + shift, end + shift);
                })
                .or(() -> settings.entry(property).map(entry -> entry.value().place()))
                .orElse(key.place());
    }
}

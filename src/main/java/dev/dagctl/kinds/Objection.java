package dev.dagctl.kinds;

/**
 * Something that is wrong with a declared object, or looks so.
 *
 * @param key the property that it is about
 * @param start with the end, the stretch of that property's SQL that is meant; both 0 for the whole value
 */
public record Objection(boolean isError, String code, String key, int start, int end, String message, String hint) {
    static Objection error(String code, String key, String message, String hint) {
        return new Objection(true, code, key, 0, 0, message, hint);
    }

    static Objection warning(String code, String key, String message, String hint) {
        return new Objection(false, code, key, 0, 0, message, hint);
    }

    Objection at(int from, int to) {
        return new Objection(isError, code, key, from, to, message, hint);
    }
}

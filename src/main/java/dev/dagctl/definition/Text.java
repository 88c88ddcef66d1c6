package dev.dagctl.definition;

import dev.dagctl.sql.Token;
import java.util.function.IntUnaryOperator;

/**
 * Text from a file that still knows where each part of it stood.
 *
 * @param origin from an offset in the value to one in the file
 */
record Text(String value, Place place, IntUnaryOperator origin) {
    static Text of(Source source) {
        return new Text(source.text(), source.place(0, source.text().length()), offset -> offset);
    }

    Place at(int start, int end) {
        return place.source().place(origin.applyAsInt(start), origin.applyAsInt(Math.max(start, end - 1)) + 1);
    }

    Place at(Token token) {
        return at(token.start(), token.end());
    }
}

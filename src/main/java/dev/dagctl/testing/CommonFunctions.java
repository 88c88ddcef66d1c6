package dev.dagctl.testing;

import dev.dagctl.common.SpellingSuggestions;
import dev.dagctl.sql.name.Identifier;
import java.util.List;
import java.util.Optional;

/** Built-in functions that are often typed, and whose names are not within a typo of another built-in function's. */
final class CommonFunctions {
    private static final List<String> NAMES = List.of("""
            ANY_VALUE ARRAY_AGG ARRAY_CONSTRUCT ARRAY_CONTAINS ARRAY_SIZE COALESCE CONCAT CONTAINS CONVERT_TIMEZONE \
            COUNT COUNT_IF CURRENT_DATE CURRENT_TIMESTAMP DATEADD DATEDIFF DATE_PART DATE_TRUNC DENSE_RANK FIRST_VALUE \
            FLATTEN FLOOR GREATEST IFNULL LAST_VALUE LEAST LENGTH LISTAGG LOWER MEDIAN NULLIF OBJECT_CONSTRUCT \
            PARSE_JSON REGEXP_LIKE REGEXP_REPLACE REGEXP_SUBSTR REPLACE ROUND ROW_NUMBER SPLIT_PART STARTSWITH SUBSTR \
            SUBSTRING TO_CHAR TO_DATE TO_NUMBER TO_TIMESTAMP TO_VARCHAR TRY_TO_DATE TRY_TO_NUMBER UPPER ZEROIFNULL\
            """.split(" ", -1));

    private CommonFunctions() {}

    /** Suggests a function that is one edit away. More would match real functions that the emulator lacks. */
    static Optional<String> didYouMean(Identifier unknown) {
        return NAMES.stream()
                .filter(name -> SpellingSuggestions.editDistance(unknown.name(), name) == 1)
                .findFirst()
                .map("did you mean \"%s\"?"::formatted);
    }
}

package dev.dagctl.sql.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Splits a list at the commas that are outside brackets and quotes. */
public final class CommaSplitter {
    private CommaSplitter() {}

    public static List<String> split(String list) {
        TokenList tokens = new TokenList(list);
        List<String> items = new ArrayList<>();
        int from = 0;
        while (from < tokens.size()) {
            int comma = tokens.find(from, tokens.size(), Set.of(","));
            items.add(tokens.text(from, comma));
            from = comma + 1;
        }
        return items;
    }
}

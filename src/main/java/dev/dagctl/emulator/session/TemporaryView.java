package dev.dagctl.emulator.session;

import java.util.List;

/** A view that only one session sees. It is not in the catalog. */
public record TemporaryView(String query, List<String> columnNames) {
    public TemporaryView {
        columnNames = List.copyOf(columnNames);
    }
}

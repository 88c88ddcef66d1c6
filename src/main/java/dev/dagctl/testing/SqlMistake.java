package dev.dagctl.testing;

import dev.dagctl.model.Finding;

/** An error that was found by reading the SQL, with its range in the text of the property. */
record SqlMistake(Finding finding, int start, int end) {}

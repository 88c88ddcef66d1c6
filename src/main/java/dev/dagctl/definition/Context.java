package dev.dagctl.definition;

/** What reading any value may need. */
record Context(Diagnostics diagnostics, Variables variables, Sources sources) {}

package dev.dagctl.definition;

/** What reading any value may need. */
record Reading(Diagnostics diagnostics, Variables variables, Sources sources) {}

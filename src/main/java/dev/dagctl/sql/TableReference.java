package dev.dagctl.sql;

/**
 * A place where SQL names a table.
 *
 * @param start the offset of the whole reference in the text, with an IDENTIFIER() or TABLE() around it
 * @param aliased whether an alias follows it
 */
public record TableReference(QualifiedName name, int start, int end, boolean aliased) {}

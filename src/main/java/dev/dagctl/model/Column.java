package dev.dagctl.model;

/** A column of a result, with the name of its type but no length: NUMBER, VARCHAR, TIMESTAMP_LTZ and so on. */
public record Column(String name, String type, int precision, int scale) {}

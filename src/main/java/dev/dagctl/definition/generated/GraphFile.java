package dev.dagctl.definition.generated;

import dev.dagctl.definition.yaml.YamlFields;

/**
 * The file that declares a graph.
 *
 * @param fields its top-level keys
 * @param environment the environment that it was read for, or empty
 */
public record GraphFile(YamlFields fields, String environment) {}

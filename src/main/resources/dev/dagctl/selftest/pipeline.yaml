# The pipeline that selftest deploys. Each release gives the variables different values.
project: selftest
database: <% database %>
schema: <% schema %>
warehouse: <% warehouse %>

graphs:
  trial:
    strategy: <% strategy %>
    schedule: 8d
    overlap: children
    timeout: 20m
    suspend_after_failures: 3
    config: {note: 'it''s a \ "test"'}
    nodes:
      trial_table:
        comment: Reads AS it's told
        cluster_by: n
        dynamic_table: SELECT n * <% factor %> AS n FROM source
      trial_gate:
        after: trial_table
        gate: {trial_table: {min_rows: 1}}
      '"Trial Load"':
        after: trial_gate
        parameters: {QUERY_TAG: selftest <% tag %>, LOG_LEVEL: INFO}
        sql: |
          BEGIN
            -- A comment; with a semicolon.
            INSERT INTO trial_log SELECT SUM(n) FROM trial_table;
          END
      trial_end:
        finalizer: true
        sql: SELECT 1

-- Made-up statements, in the spellings that scripts have. A comment may say CREATE TASK too.
USE ROLE loader;
USE shop;
use schema etl; // with the other kind of comment
GRANT CREATE TASK ON SCHEMA etl TO ROLE loader;
CREATE USER robot PASSWORD = 'hunter2';
SET wh = 'load' || '_wh';
SET first = 'kick_off';

CREATE STREAM IF NOT EXISTS new_orders ON TABLE "SHOP.RAW.ORDERS" APPEND_ONLY = TRUE;
create or replace stream new_files copy grants on directory(@drop_zone);

create or replace task identifier($first)
  warehouse=identifier($wh) -- don't resize
  schedule = 'using cron  5 */2 * * MON-FRI Europe/Oslo', allow_overlapping_execution = true
  /* naïve */ user_task_timeout_ms = 7200000
  when system$stream_has_data('etl.new_orders') or SYSTEM$STREAM_HAS_DATA('new_files')
as select 1;

CREATE TASK load WAREHOUSE = 'load_wh' AFTER shop.etl.kick_off COMMENT = 'It''s first' ERROR_ON_NONDETERMINISTIC_MERGE = FALSE AS
    DECLARE n INT;
    BEGIN
      BEGIN TRANSACTION;
      IF (n > 0) THEN CALL tidy(1); END IF;
      COMMIT;
    EXCEPTION WHEN OTHER THEN ROLLBACK;
    END;

CREATE OR ALTER TASK late USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE = "X-Small" SCHEDULE = '5 M' AS SELECT 0;
CREATE TASK IF NOT EXISTS late AS SELECT 'ignored';
ALTER TASK late UNSET SCHEDULE;
ALTER TASK late ADD AFTER kick_off, load;
ALTER TASK IF EXISTS late REMOVE AFTER kick_off;
ALTER TASK late MODIFY WHEN SYSTEM$GET_PREDECESSOR_RETURN_VALUE()::INT = 5;
ALTER TASK late MODIFY AS CALL model!forecast((SELECT MAX(id) FROM raw.orders));

CREATE TASK gone WAREHOUSE = load_wh AFTER load AS REMOVE @drop_zone;
DROP TASK gone;

EXECUTE IMMEDIATE $$
BEGIN
  IF (TRUE) THEN
    CREATE TASK last FINALIZE = 'kick_off' AS EXECUTE IMMEDIATE 'BEGIN SELECT 1; END';
  END IF;
END
$$;

CREATE OR REPLACE TRANSIENT DYNAMIC TABLE totals (id COMMENT 'key', n) CLUSTER BY (id) SCHEDULER = 'DISABLE'
  REFRESH_MODE = 'INCREMENTAL' WAREHOUSE = load_wh
AS WITH counted AS (SELECT id, COUNT(*) AS n FROM raw.orders GROUP BY id)
SELECT * FROM counted;
CREATE TASK sum_up WAREHOUSE = load_wh AFTER load AS ALTER DYNAMIC TABLE etl.totals REFRESH;

CREATE DYNAMIC TABLE recent lag = '2 Mins' warehouse = load_wh AS SELECT id FROM raw.orders;
CREATE DYNAMIC TABLE base TARGET_LAG = downstream WAREHOUSE = load_wh AS SELECT id FROM raw.orders;
CREATE DYNAMIC TABLE by_hand SCHEDULER = DISABLE WAREHOUSE = load_wh AS SELECT id FROM raw.orders;
ALTER DYNAMIC TABLE recent SET TARGET_LAG = '1 hour, 30 minutes';
ALTER DYNAMIC TABLE recent ALTER COLUMN id COMMENT 'key';

CREATE SECURE VIEW draft (id) COPY GRANTS AS SELECT id FROM recent;
ALTER VIEW draft RENAME TO "Open Orders";
COMMENT ON VIEW "Open Orders" IS 'no';
CREATE MATERIALIZED VIEW order_ids AS SELECT id FROM raw.orders;
CREATE TEMPORARY VIEW scratch AS SELECT 1;

CREATE FUNCTION twice(n NUMBER(9, 2)) RETURNS NUMBER NOT NULL STRICT IMMUTABLE AS 'n * 2';
CREATE FUNCTION twice(text VARCHAR DEFAULT 'a') RETURNS VARCHAR AS 'text || '' '' || text';
CREATE FUNCTION unused() RETURNS TABLE (n INT) AS $$ SELECT 1 $$;
DROP FUNCTION unused();
CREATE PROCEDURE tidy(days INT) RETURNS STRING LANGUAGE SQL EXECUTE AS CALLER AS
BEGIN
  DELETE FROM scratch WHERE age > :days;
  RETURN 'done';
END;
CREATE PROCEDURE score() RETURNS FLOAT LANGUAGE PYTHON RUNTIME_VERSION = 3.11 HANDLER = 'run'
  PACKAGES = ('snowflake-snowpark-python', 'numpy') EXTERNAL_ACCESS_INTEGRATIONS = (rates) SECRETS = ('key' = api_key)
AS $$
def run(session):
    return 1 if 2 < 3 and 4 > 3 else 0
$$;
CREATE CODE BUNDLE reports FROM '@code/reports';

SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('kick_off');
EXECUTE TASK kick_off;
SHOW TASKS

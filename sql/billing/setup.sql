-- What graphs/billing.yaml needs and cannot declare. files/ has one day of generated feeds to put on the stage.
CREATE WAREHOUSE IF NOT EXISTS transform_wh WAREHOUSE_SIZE = XSMALL AUTO_SUSPEND = 60 INITIALLY_SUSPENDED = TRUE;
CREATE DATABASE IF NOT EXISTS analytics;
CREATE SCHEMA IF NOT EXISTS analytics.billing;
CREATE SCHEMA IF NOT EXISTS analytics.finance;
CREATE NOTIFICATION INTEGRATION IF NOT EXISTS ops_mail TYPE = EMAIL ENABLED = TRUE;

-- Campaigns as people entered them, tidied. One whose parent is gone stands on its own.
SELECT
    brief.campaign_id,
    parent.campaign_id AS parent_id,
    TRIM(brief.name) AS campaign_name,
    brief.starts_on,
    ZEROIFNULL(brief.budget) AS budget
FROM raw.campaign_brief AS brief
LEFT JOIN raw.campaign_brief AS parent
    ON parent.campaign_id = brief.parent_id
    AND parent.campaign_id <> brief.campaign_id

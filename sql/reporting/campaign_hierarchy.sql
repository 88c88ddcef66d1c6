-- Every campaign with the way down to it from the top of its tree.
WITH RECURSIVE tree (campaign_id, top_campaign_id, depth, path) AS (
    SELECT campaign_id, campaign_id, 0, campaign_name
    FROM campaign
    WHERE parent_id IS NULL

    UNION ALL

    SELECT child.campaign_id, tree.top_campaign_id, tree.depth + 1, tree.path || ' > ' || child.campaign_name
    FROM campaign AS child
    JOIN tree ON tree.campaign_id = child.parent_id
)

SELECT campaign_id, top_campaign_id, depth, path
FROM tree

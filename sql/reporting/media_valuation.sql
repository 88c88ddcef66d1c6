-- What each campaign's views and engagements would have cost as advertising, at the rates of the day it started.
WITH valued AS (
    SELECT
        hierarchy.campaign_id,
        hierarchy.top_campaign_id,
        hierarchy.path,
        campaign.budget,
        ROUND(ZEROIFNULL(mart.views * rate.per_thousand_views / 1000 + mart.engagements * rate.per_engagement), 2)
            AS media_value
    FROM campaign_hierarchy AS hierarchy
    JOIN campaign ON campaign.campaign_id = hierarchy.campaign_id
    LEFT JOIN campaign_performance AS mart ON mart.campaign_id = hierarchy.campaign_id
    LEFT JOIN raw.media_rate AS rate ON rate.valid_from <= campaign.starts_on
    QUALIFY ROW_NUMBER() OVER (PARTITION BY hierarchy.campaign_id ORDER BY rate.valid_from DESC) = 1
)

SELECT
    campaign_id,
    path,
    budget,
    media_value,
    ROUND(media_value / NULLIF(budget, 0), 2) AS value_for_money,
    SUM(media_value) OVER (PARTITION BY top_campaign_id) AS media_value_of_tree
FROM valued

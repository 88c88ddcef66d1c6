-- The mart: one row for each campaign that has posts. What a post gains after its campaign has ended is left out.
WITH by_post AS (
    SELECT
        bridge.campaign_id,
        bridge.campaign_name,
        bridge.post_id,
        bridge.channel_id,
        ZEROIFNULL(SUM(daily.views_gained)) AS views,
        ZEROIFNULL(SUM(daily.likes_gained + daily.shares_gained)) AS engagements,
        MAX(daily.observed_at) AS observed_at
    FROM campaign_post AS bridge
    LEFT JOIN observation_performance AS daily
        ON daily.post_id = bridge.post_id
        AND daily.observed_on <= COALESCE(bridge.ends_on, '9999-12-31'::DATE)
    GROUP BY bridge.campaign_id, bridge.campaign_name, bridge.post_id, bridge.channel_id
),

-- A step of its own, so that a creator's followers count once however often they posted.
by_creator AS (
    SELECT
        by_post.campaign_id,
        by_post.campaign_name,
        creator.creator_id,
        creator.followers,
        COUNT(*) AS posts,
        SUM(by_post.views) AS views,
        SUM(by_post.engagements) AS engagements,
        MAX(by_post.observed_at) AS observed_at
    FROM by_post
    LEFT JOIN channel ON channel.channel_id = by_post.channel_id
    LEFT JOIN creator ON creator.creator_id = channel.creator_id
    GROUP BY by_post.campaign_id, by_post.campaign_name, creator.creator_id, creator.followers
)

SELECT
    campaign_id,
    campaign_name,
    SUM(posts) AS posts,
    COUNT(creator_id) AS creators,
    ZEROIFNULL(SUM(followers)) AS audience,
    SUM(views) AS views,
    SUM(engagements) AS engagements,
    ROUND(100 * SUM(by_creator.engagements) / NULLIF(SUM(by_creator.views), 0), 2) AS engagement_percent,
    MAX(observed_at) AS observed_at
FROM by_creator
GROUP BY campaign_id, campaign_name

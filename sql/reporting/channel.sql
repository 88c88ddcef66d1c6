-- Each channel as last delivered, with how much it has posted.
WITH latest AS (
    SELECT channel_id, creator_id, platform, handle, followers
    FROM raw.channel_feed
    QUALIFY ROW_NUMBER() OVER (PARTITION BY channel_id ORDER BY loaded_at DESC) = 1
),

activity AS (
    SELECT channel_id, COUNT(*) AS posts, MAX(posted_at) AS last_posted_at
    FROM post
    GROUP BY channel_id
)

SELECT
    latest.channel_id,
    latest.creator_id,
    LOWER(TRIM(latest.platform)) AS platform,
    LTRIM(latest.handle, '@') AS handle,
    -- Not TRY_TO_NUMBER: a count in an unknown form should stop the mart, not shrink its audience unnoticed.
    TO_NUMBER(REPLACE(latest.followers, ',', '')) AS followers,
    ZEROIFNULL(activity.posts) AS posts,
    activity.last_posted_at
FROM latest
LEFT JOIN activity ON activity.channel_id = latest.channel_id

-- Each creator, with their channels rolled up. A profile may arrive later than its channels.
WITH profile AS (
    SELECT creator_id, name, country
    FROM raw.creator_feed
    QUALIFY ROW_NUMBER() OVER (PARTITION BY creator_id ORDER BY loaded_at DESC) = 1
)

SELECT
    channel.creator_id,
    COALESCE(TRIM(profile.name), 'Unknown') AS creator_name,
    UPPER(profile.country) AS country,
    COUNT(*) AS channels,
    ZEROIFNULL(SUM(channel.followers)) AS followers,
    SUM(channel.posts) AS posts
FROM channel
LEFT JOIN profile ON profile.creator_id = channel.creator_id
GROUP BY channel.creator_id, profile.name, profile.country

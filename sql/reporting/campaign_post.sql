-- The bridge: a post belongs to every campaign whose hashtag it used while that campaign ran.
WITH tagged AS (
    SELECT DISTINCT post.post_id, post.channel_id, post.posted_at, hashtag.value::STRING AS hashtag
    FROM post, LATERAL FLATTEN(INPUT => post.hashtags) AS hashtag
)

SELECT
    brief.campaign_id,
    TRIM(brief.name) AS campaign_name,
    brief.ends_on,
    tagged.post_id,
    tagged.channel_id
FROM tagged
JOIN raw.campaign_brief AS brief ON LOWER(brief.hashtag) = tagged.hashtag
WHERE tagged.posted_at::DATE >= brief.starts_on
    AND (brief.ends_on IS NULL OR tagged.posted_at::DATE <= brief.ends_on)

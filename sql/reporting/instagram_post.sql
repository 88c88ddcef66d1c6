-- Insights beside the post and its channel, as the core graph last left them.
SELECT
    insight.post_id,
    channel.handle,
    post.posted_at,
    insight.media_type,
    insight.reach,
    insight.saves,
    ROUND(100 * insight.reach / NULLIF(channel.followers, 0), 1) AS reach_percent,
    RANK() OVER (PARTITION BY post.channel_id ORDER BY insight.reach DESC NULLS LAST) AS rank_in_channel
FROM instagram_insight AS insight
JOIN post ON post.post_id = insight.post_id
JOIN channel ON channel.channel_id = post.channel_id
WHERE channel.platform = 'instagram'

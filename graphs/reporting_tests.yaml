# Tests of reporting.yaml, with made-up rows. Rows that are given for a dynamic table stand in for it.
project: reporting
database: ANALYTICS
schema: REPORTING

tests:
  a_post_counts_if_its_latest_version_is_complete:
    given:
      raw.post_feed:
        - { post_id: 1, channel_id: 10, caption: "Draft #old", status: live, posted_at: 2026-03-01, loaded_at: 2026-03-01 }
        - { post_id: 1, channel_id: 10, caption: "Up #Hills, #day_2!", status: live, posted_at: 2026-03-01, loaded_at: 2026-03-02 }
        - { post_id: 2, channel_id: 10, status: live, posted_at: 2026-03-01, loaded_at: 2026-03-01 }
        - { post_id: 2, channel_id: 10, status: DELETED, posted_at: 2026-03-01, loaded_at: 2026-03-02 }
        - { post_id: 3, status: live, posted_at: 2026-03-01 }
        - { post_id: 4, channel_id: 10, status: live }
        - { post_id: 5, channel_id: 20, status: live, posted_at: 2026-03-01 }
    expect:
      post_diagnostics:
        - { post_id: 1, times_delivered: 2, verdict: counts }
        - { post_id: 2, times_delivered: 2, verdict: deleted }
        - { post_id: 3, times_delivered: 1, verdict: no channel }
        - { post_id: 4, times_delivered: 1, verdict: no date }
        - { post_id: 5, times_delivered: 1, verdict: counts }
      post:
        - { post_id: 1, hashtags: ["#hills", "#day_2"] }
        - { post_id: 5, hashtags: [] }

  comments_keep_their_latest_wording_and_spam_is_marked:
    given:
      post: [{ post_id: 1, posted_at: 2026-03-01 09:00:00 }]
      raw.comment_feed:
        - { comment_id: 1, post_id: 1, body: Nice, commented_at: 2026-03-01 09:05:00, loaded_at: 2026-03-02 }
        - { comment_id: 1, post_id: 1, body: " Very nice ", commented_at: 2026-03-01 09:05:00, loaded_at: 2026-03-03 }
        - { comment_id: 2, post_id: 1, body: Get FREE FOLLOWERS now, commented_at: 2026-03-01 10:30:00 }
        - { comment_id: 3, post_id: 1, body: See link in bio, commented_at: 2026-03-01 11:00:00 }
        - { comment_id: 4, post_id: 1 }
        - { comment_id: 5, post_id: 9, body: On a post that does not count }
    expect:
      comment:
        - { comment_id: 1, body: Very nice, minutes_after_post: 5, is_spam: false }
        - { comment_id: 2, body: Get FREE FOLLOWERS now, minutes_after_post: 90, is_spam: true }
        - { comment_id: 3, body: See link in bio, minutes_after_post: 120, is_spam: true }

  running_totals_become_daily_gains:
    given:
      post: [{ post_id: 1, posted_at: 2026-03-01 09:00:00 }]
      raw.observation_feed:
        - { post_id: 1, observed_at: 2026-02-28 21:00:00, views: 5, shares: 0 } # before the post
        - { post_id: 1, observed_at: 2026-03-01 09:00:00, views: 1, likes: 0, shares: 0 }
        - { post_id: 1, observed_at: 2026-03-01 21:00:00, views: 90, likes: 10, shares: 2, loaded_at: 2026-03-02 }
        - { post_id: 1, observed_at: 2026-03-01 21:00:00, views: 100, likes: 10, shares: 2, loaded_at: 2026-03-05 } # corrected
        - { post_id: 1, observed_at: 2026-03-02 21:00:00, views: 250, shares: 5 } # likes are hidden
        - { post_id: 1, observed_at: 2026-03-03 21:00:00, views: 300, likes: 25, shares: 6 }
        - { post_id: 1, observed_at: 2026-03-04 21:00:00, shares: 7 } # no views
        - { post_id: 9, observed_at: 2026-03-01 21:00:00, views: 70, shares: 0 } # a post that does not count
    expect:
      observation_history: [{ views: 1 }, { views: 100 }, { views: 250 }, { views: 300 }]
      observation_performance:
        - { observed_on: 2026-03-01, views_to_date: 100, views_gained: 100, likes_gained: 10, shares_gained: 2 }
        - { observed_on: 2026-03-02, views_to_date: 250, views_gained: 150, likes_gained: 0, shares_gained: 3 }
        - { observed_on: 2026-03-03, views_to_date: 300, views_gained: 50, likes_gained: 15, shares_gained: 1 }

  channels_are_tidied_and_rolled_up_to_their_creator:
    given:
      post:
        - { post_id: 1, channel_id: 10, posted_at: 2026-03-01 }
        - { post_id: 2, channel_id: 10, posted_at: 2026-03-04 }
        - { post_id: 3, channel_id: 11, posted_at: 2026-03-02 }
      raw.channel_feed:
        - { channel_id: 10, creator_id: 1, platform: Instagram, handle: "@old", followers: "900", loaded_at: 2026-02-01 }
        - { channel_id: 10, creator_id: 1, platform: "Instagram ", handle: "@hills", followers: "1,200", loaded_at: 2026-03-01 }
        - { channel_id: 11, creator_id: 1, platform: TikTok, handle: xhills, followers: "300" }
        - { channel_id: 20, creator_id: 2, platform: youtube, handle: soups }
      raw.creator_feed:
        - { creator_id: 1, name: Old name, country: us, loaded_at: 2026-02-01 }
        - { creator_id: 1, name: " Hill walks ", country: gb, loaded_at: 2026-03-01 }
    expect:
      channel:
        - { channel_id: 10, platform: instagram, handle: hills, followers: 1200, posts: 2, last_posted_at: 2026-03-04 }
        - { channel_id: 11, platform: tiktok, handle: xhills, followers: 300, posts: 1, last_posted_at: 2026-03-02 }
        - { channel_id: 20, platform: youtube, handle: soups, posts: 0 }
      creator:
        - { creator_id: 1, creator_name: Hill walks, country: GB, channels: 2, followers: 1500, posts: 3 }
        - { creator_id: 2, creator_name: Unknown, channels: 1, followers: 0, posts: 0 }

  an_abbreviated_follower_count_stops_the_mart:
    given:
      raw.channel_feed: [{ channel_id: 10, creator_id: 1, followers: 12.5K }]
    fails: channel

  a_post_belongs_to_each_campaign_that_it_tags_while_that_runs:
    given:
      raw.campaign_brief:
        - { campaign_id: 1, hashtag: "#Hills", starts_on: 2026-03-01, ends_on: 2026-03-31 }
        - { campaign_id: 2, hashtag: "#soup", starts_on: 2026-03-01 }
      post:
        - { post_id: 1, posted_at: 2026-02-28 23:59:00, hashtags: ["#hills", "#soup"] }
        - { post_id: 2, posted_at: 2026-03-01 00:00:00, hashtags: ["#hills", "#hills"] }
        - { post_id: 3, posted_at: 2026-03-31 23:59:00, hashtags: ["#hills", "#weekend"] }
        - { post_id: 4, posted_at: 2026-04-01 00:00:00, hashtags: ["#hills", "#soup"] }
    expect:
      campaign_post: [{ campaign_id: 1, post_id: 2 }, { campaign_id: 1, post_id: 3 }, { campaign_id: 2, post_id: 4 }]

  the_mart_counts_followers_once_and_gains_until_the_campaign_ends:
    given:
      creator: [{ creator_id: 1, followers: 1500 }, { creator_id: 2, followers: 400 }]
      channel: [{ channel_id: 10, creator_id: 1 }, { channel_id: 20, creator_id: 2 }]
      campaign_post:
        - { campaign_id: 1, ends_on: 2026-03-02, post_id: 1, channel_id: 10 }
        - { campaign_id: 1, ends_on: 2026-03-02, post_id: 2, channel_id: 10 }
        - { campaign_id: 1, ends_on: 2026-03-02, post_id: 3, channel_id: 20 }
        - { campaign_id: 2, post_id: 1, channel_id: 10 } # it has no end
        - { campaign_id: 3, post_id: 4, channel_id: 99 } # no readings, and an unknown channel
      observation_performance:
        - { post_id: 1, observed_on: 2026-03-01, observed_at: 2026-03-01 21:00:00, views_gained: 100, likes_gained: 10, shares_gained: 2 }
        - { post_id: 1, observed_on: 2026-03-02, observed_at: 2026-03-02 21:00:00, views_gained: 150, likes_gained: 5, shares_gained: 3 }
        - { post_id: 1, observed_on: 2026-03-03, observed_at: 2026-03-03 21:00:00, views_gained: 50, likes_gained: 4, shares_gained: 1 }
        - { post_id: 2, observed_on: 2026-03-01, observed_at: 2026-03-01 18:00:00, views_gained: 30, likes_gained: 6, shares_gained: 0 }
        - { post_id: 3, observed_on: 2026-03-01, observed_at: 2026-03-01 12:00:00, views_gained: 20, likes_gained: 2, shares_gained: 1 }
    expect:
      campaign_performance:
        - { campaign_id: 1, posts: 3, creators: 2, audience: 1900, views: 300, engagements: 29, engagement_percent: 9.67, observed_at: 2026-03-02 21:00:00 }
        - { campaign_id: 2, posts: 1, creators: 1, audience: 1500, views: 300, engagements: 25, engagement_percent: 8.33, observed_at: 2026-03-03 21:00:00 }
        - { campaign_id: 3, posts: 1, creators: 0, audience: 0, views: 0, engagements: 0 }

  campaigns_are_valued_at_the_rates_of_their_first_day:
    given:
      raw.campaign_brief:
        - { campaign_id: 1, name: Outdoors, starts_on: 2026-01-15, budget: 30 }
        - { campaign_id: 2, parent_id: 1, name: "Hikes ", starts_on: 2026-02-01 }
        - { campaign_id: 3, parent_id: 99, name: Orphan, starts_on: 2025-06-01, budget: 10 } # before any rate
        - { campaign_id: 4, parent_id: 4, name: Own parent, starts_on: 2026-02-01, budget: 10 }
      raw.media_rate:
        - { valid_from: 2026-01-01, per_thousand_views: 6, per_engagement: 0.10 }
        - { valid_from: 2026-02-01, per_thousand_views: 8, per_engagement: 0.20 }
      campaign_performance:
        - { campaign_id: 1, views: 10000, engagements: 100 } # 60 + 10
        - { campaign_id: 2, views: 2002, engagements: 50 } # 16.016 + 10
        - { campaign_id: 3, views: 500, engagements: 5 }
    run: hourly
    expect:
      campaign_hierarchy:
        - { campaign_id: 1, top_campaign_id: 1, depth: 0 }
        - { campaign_id: 2, top_campaign_id: 1, depth: 1 }
        - { campaign_id: 3, top_campaign_id: 3, depth: 0 }
        - { campaign_id: 4, top_campaign_id: 4, depth: 0 }
      media_valuation:
        - { path: Outdoors, budget: 30, media_value: 70, value_for_money: 2.33, media_value_of_tree: 96.02 }
        - { path: Outdoors > Hikes, budget: 0, media_value: 26.02, media_value_of_tree: 96.02 }
        - { path: Orphan, budget: 10, media_value: 0, value_for_money: 0, media_value_of_tree: 0 }
        - { path: Own parent, budget: 10, media_value: 0, value_for_money: 0, media_value_of_tree: 0 }

  instagram_posts_are_ranked_by_their_latest_reach:
    given:
      channel:
        - { channel_id: 10, platform: instagram, handle: hills, followers: 300 }
        - { channel_id: 11, platform: tiktok, handle: clips, followers: 100 }
        - { channel_id: 12, platform: instagram, handle: new, followers: 0 }
      post:
        - { post_id: 1, channel_id: 10 }
        - { post_id: 2, channel_id: 10 }
        - { post_id: 3, channel_id: 11 }
        - { post_id: 4, channel_id: 12 }
      raw.instagram_feed:
        - { payload: { post_id: 1, metrics: { reach: 50, saves: 1 } }, loaded_at: 2026-03-01 }
        - { payload: { post_id: 1, metrics: { reach: 200, saves: 4 } }, loaded_at: 2026-03-02 }
        - { payload: { post_id: 2, metrics: { reach: 100 } } }
        - { payload: { post_id: 3, metrics: { reach: 70 } } }
        - { payload: { post_id: 4, metrics: { reach: 5 } } }
        - { payload: { error: rate limit reached } }
    run: instagram
    expect:
      instagram_insight: [{ post_id: 1 }, { post_id: 2 }, { post_id: 3 }, { post_id: 4 }]
      instagram_post:
        - { post_id: 1, handle: hills, reach: 200, saves: 4, reach_percent: 66.7, rank_in_channel: 1 }
        - { post_id: 2, handle: hills, reach: 100, saves: 0, reach_percent: 33.3, rank_in_channel: 2 }
        - { post_id: 4, handle: new, reach: 5, saves: 0, rank_in_channel: 1 }

  the_check_flags_impossible_totals:
    given:
      campaign_performance:
        - { campaign_id: 1, views: 0, engagements: 0, posts: 1, creators: 1 }
        - { campaign_id: 2, views: -1, engagements: 0, posts: 1, creators: 1 }
        - { campaign_id: 3, views: 0, engagements: -1, posts: 1, creators: 1 }
        - { campaign_id: 4, views: 0, engagements: 0, posts: 1, creators: 2 }
    sql:
      - ../sql/checks/impossible_totals.sql
      - CREATE TABLE flagged AS SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))
    expect:
      flagged: [{ campaign_id: 2 }, { campaign_id: 3 }, { campaign_id: 4 }]

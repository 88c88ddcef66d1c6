# Social-media campaign reporting. sql/sample.sql makes the sources in ANALYTICS.RAW.
project: reporting
database: ANALYTICS
schema: REPORTING
warehouse: TRANSFORM_WH

# The tables that the graphs read. They are never deployed: `dagctl test` compiles against them.
sources:
  raw.campaign_brief:
    columns:
      campaign_id: NUMBER(9)
      parent_id: NUMBER(9)
      name: VARCHAR
      hashtag: VARCHAR
      starts_on: DATE
      ends_on: DATE
      budget: NUMBER(12, 2)
  raw.media_rate:
    columns:
      valid_from: DATE
      per_thousand_views: NUMBER(6, 2)
      per_engagement: NUMBER(6, 2)
  raw.creator_feed:
    columns:
      creator_id: NUMBER(9)
      name: VARCHAR
      country: VARCHAR
      loaded_at: TIMESTAMP_NTZ
  raw.channel_feed:
    columns:
      channel_id: NUMBER(9)
      creator_id: NUMBER(9)
      platform: VARCHAR
      handle: VARCHAR
      followers: VARCHAR
      loaded_at: TIMESTAMP_NTZ
  raw.post_feed:
    columns:
      post_id: NUMBER(9)
      channel_id: NUMBER(9)
      caption: VARCHAR
      status: VARCHAR
      posted_at: TIMESTAMP_NTZ
      loaded_at: TIMESTAMP_NTZ
  raw.observation_feed:
    columns:
      post_id: NUMBER(9)
      observed_at: TIMESTAMP_NTZ
      views: NUMBER(12)
      likes: NUMBER(12)
      shares: NUMBER(12) NOT NULL
      loaded_at: TIMESTAMP_NTZ
  raw.comment_feed:
    columns:
      comment_id: NUMBER(12)
      post_id: NUMBER(9)
      body: VARCHAR
      commented_at: TIMESTAMP_NTZ
      loaded_at: TIMESTAMP_NTZ
  raw.instagram_feed:
    columns:
      payload: VARIANT
      loaded_at: TIMESTAMP_NTZ

graphs:
  core:
    schedule: 0 3,9,15,21 * * * UTC
    nodes:
      post_diagnostics:
        comment: Settles which posts count
        dynamic_table: ../sql/reporting/post_diagnostics.sql
      post:
        after: post_diagnostics
        dynamic_table: ../sql/reporting/post.sql

      observation_history:
        after: post
        dynamic_table: ../sql/reporting/observation_history.sql
        key: [post_id, observed_at]
      observation_performance:
        after: observation_history
        dynamic_table: ../sql/reporting/observation_performance.sql
        key: [post_id, observed_on]

      channel:
        after: post
        dynamic_table: ../sql/reporting/channel.sql
      creator:
        after: channel
        dynamic_table: ../sql/reporting/creator.sql

      comment:
        after: post
        dynamic_table: ../sql/reporting/comment.sql

      campaign_post:
        after: post
        dynamic_table: ../sql/reporting/campaign_post.sql

      campaign_performance:
        comment: The mart that dashboards read
        after: [observation_performance, creator, campaign_post]
        dynamic_table: ../sql/reporting/campaign_performance.sql
        key: campaign_id # how `dagctl preview` matches its rows
        refresh_mode: full # it has an outer join on a range

  # An optional source, in a graph of its own so that its failures never hold up the mart.
  instagram:
    schedule: 0 4,16 * * * UTC
    nodes:
      instagram_insight:
        dynamic_table: ../sql/reporting/instagram_insight.sql
      instagram_post:
        after: instagram_insight
        dynamic_table: ../sql/reporting/instagram_post.sql

  # People edit campaigns and rates during the day, so these follow within the hour.
  hourly:
    schedule: 30 * * * * UTC
    nodes:
      campaign:
        dynamic_table: ../sql/reporting/campaign.sql
      campaign_hierarchy:
        after: campaign
        dynamic_table: ../sql/reporting/campaign_hierarchy.sql
        refresh_mode: full # it is recursive
      media_valuation:
        after: campaign_hierarchy
        dynamic_table: ../sql/reporting/media_valuation.sql
        key: campaign_id
        refresh_mode: full # it has an outer join on a range

# What `dagctl check` asks before anyone trusts the mart.
checks:
  campaign_performance:
    max_age: 7h
    max_duration: 20m
    max_skew: 90m
    min_rows: 5
    coverage: { campaign_id: { of: campaign_post, at_least: 100% } }
    no_rows: [../sql/checks/impossible_totals.sql]

package io.letomq.jdbc.internal.postgres;

import java.util.List;
import java.util.stream.Stream;

/**
 * The schema's objects, by who needs them. They are named one by one, since "all tables" would take
 * in an application's own where it shares the schema.
 */
final class StoreObjects {
  static final List<String> BROKER_TABLES =
      names(
          """
          store_addresses store_branch_acks store_branch_bodies store_branches store_chunks store_claims store_commits
          store_dropped_queues store_entries store_mark store_outbox store_owner store_queues store_records
          store_send_gate store_shared_messages store_sql_queues store_standbys store_tallies""");

  static final List<String> BROKER_VIEWS =
      names(
          """
          store_claims_sequence store_keyed_rows store_large_refs store_lease store_occupied_lanes store_open_senders
          store_outbox_sequence store_placed_claims store_spaces""");

  static final List<String> BROKER_FUNCTIONS =
      names(
          "store_await_turn store_fence store_integer store_recount store_remove store_split store_unpack");

  static final List<String> READER_VIEWS =
      names("addresses history messages nodes outbox prepared_transactions queues");

  /** A view calls its functions with the rights of whoever reads it. */
  static final List<String> READER_FUNCTIONS =
      names(
          "store_members store_message_id store_outbox_uuid store_receipt store_receipt_key store_text store_time");

  static final List<String> SENDER_FUNCTIONS =
      Stream.of("text", "bytea", "jsonb")
          .flatMap(
              body ->
                  Stream.of(
                      "send(text, %s, jsonb, text, integer, interval, interval, text, text, text, text, text, text)"
                          .formatted(body),
                      "send_all(text, %s[], jsonb, text, integer, interval, interval, text, text, text, text, text)"
                          .formatted(body)))
          .toList();

  static final List<String> CONSUMER_FUNCTIONS = names("acknowledge acknowledge_all receive");

  static final List<String> OWNER_TABLES = names("store_queue_changes store_role_limits");

  private StoreObjects() {}

  private static List<String> names(String text) {
    return List.of(text.split("\\s+"));
  }
}

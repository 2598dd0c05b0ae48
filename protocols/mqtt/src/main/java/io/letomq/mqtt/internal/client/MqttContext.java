package io.letomq.mqtt.internal.client;

import static java.util.concurrent.CompletableFuture.allOf;

import io.letomq.core.session.Session;
import io.letomq.core.settings.Settings;
import io.letomq.core.settings.Wildcards;
import io.letomq.core.store.Change;
import io.letomq.mqtt.internal.codec.PacketEncoder;
import io.letomq.mqtt.internal.codec.PacketType;
import io.letomq.mqtt.internal.codec.Reason;
import io.letomq.mqtt.internal.codec.Violation;
import io.letomq.mqtt.internal.state.SessionRecords;
import io.letomq.transport.frames.OutboundQueue;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the parts of a connected client share. All of them run on its channel's loop.
 *
 * @param records null if the session ends with the connection, so that nothing of it is stored
 * @param disconnect ends the connection, telling the client why
 */
record MqttContext(
    String clientId,
    Session session,
    @Nullable SessionRecords records,
    PacketEncoder encoder,
    OutboundQueue output,
    Settings settings,
    Wildcards wildcards,
    Consumer<Violation> disconnect) {

  /** Changes the session's records, if it has any. */
  CompletableFuture<Void> store(Function<SessionRecords, Change.ToRecord> change) {
    return records == null ? allOf() : session.write(List.of(change.apply(records)));
  }

  /**
   * Writes a PUBACK, PUBREC, PUBREL or PUBCOMP.
   *
   * @param why null for a success
   */
  void acknowledge(PacketType type, int packetId, @Nullable Violation why) {
    output.reply(encoder.acknowledge(type, packetId, why));
  }

  /** Runs the action when the work has succeeded, and disconnects if either fails. */
  void after(CompletableFuture<?> work, Runnable action) {
    work.thenRun(action)
        .whenComplete(
            (done, failure) -> {
              if (failure != null) disconnect.accept(Violation.of(failure, Reason.UNSPECIFIED));
            });
  }
}

package io.letomq.cluster.member;

import io.letomq.cluster.internal.link.Dialer;
import io.letomq.cluster.link.Remote;
import io.letomq.core.management.LinkView;
import io.letomq.core.management.LinkView.LinkKind;
import io.letomq.transport.Transport;
import java.net.URI;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a connection to one URL, to know which member is there. Owned by the loop of {@link
 * MemberConnections}.
 */
final class MemberProbe {
  /** Where the URL came from, the most trusted first. */
  enum Source {
    LISTED,
    TOLD_BY_MEMBER,
    DISCOVERED
  }

  final URI url;
  final Source source;
  final Remote remote;
  private final Dialer dialer;
  private @Nullable UUID member;
  private @Nullable UUID lastMember;

  /**
   * @param changed runs on the loop when a member has answered or gone
   */
  MemberProbe(Transport transport, Executor loop, Source source, Remote remote, Runnable changed) {
    this.url = remote.urls().get(0);
    this.source = source;
    this.remote = remote;
    Consumer<@Nullable UUID> tell =
        id ->
            loop.execute(
                () -> {
                  member = id;
                  if (id != null) lastMember = id;
                  changed.run();
                });
    dialer =
        new Dialer(
            transport,
            "The cluster",
            "leto-" + UUID.randomUUID(),
            false,
            remote,
            connection -> {
              connection.working();
              tell.accept(UUID.fromString(connection.farId()));
            },
            () -> tell.accept(null));
    dialer.start();
  }

  /** The member that has proved itself there, while it is connected. */
  @Nullable UUID member() {
    return member;
  }

  /** The one that was there last. */
  @Nullable UUID lastMember() {
    return lastMember;
  }

  LinkView view() {
    return dialer.view(LinkKind.MEMBER, "", 0, 0);
  }

  CompletableFuture<Void> close() {
    return dialer.close();
  }
}

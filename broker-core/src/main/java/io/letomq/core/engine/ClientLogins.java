package io.letomq.core.engine;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.commit.GuardedLoop;
import io.letomq.core.internal.connection.ClientConnection;
import io.letomq.core.internal.connection.Connections;
import io.letomq.core.internal.events.Notifier;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import io.letomq.core.session.Client;
import io.letomq.core.session.Connection;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a login into a connection, or into a refusal. Any thread may call it. */
record ClientLogins(
    GuardedLoop loop,
    LoginSource loginSource,
    Connections connections,
    Notifier notifier,
    BooleanSupplier stopping) {
  private static final Logger LOG = LoggerFactory.getLogger(ClientLogins.class);

  CompletableFuture<Connection> logIn(Credentials credentials, Client client) {
    CompletableFuture<Connection> connected = new CompletableFuture<>();
    loginSource
        .logIn(credentials, hostOf(client))
        .whenComplete(
            (answer, failure) -> {
              Throwable cause =
                  failure instanceof CompletionException ? failure.getCause() : failure;
              if (cause != null && !(cause instanceof BrokerException))
                LOG.error("A login from {} could not be checked", client.remoteAddress(), cause);
              if (stopping.getAsBoolean())
                Connections.answer(client, () -> connected.completeExceptionally(shuttingDown()));
              else if (cause != null || answer instanceof LoginAnswer.Unavailable)
                Connections.answer(client, () -> connected.completeExceptionally(unchecked(cause)));
              else loop.execute(() -> admit(answer, credentials, client, connected));
            });
    return connected;
  }

  /** With the rights that the user has now. */
  Connection connectAs(User user, Client client) {
    User current = loginSource.lookUp(user).orElseGet(() -> new User(user.name(), Set.of()));
    return connectWithoutLogin(Actor.of(current, null), client);
  }

  Connection connectWithoutLogin(Actor actor, Client client) {
    ClientConnection connection = connections.create(actor, client);
    loop.execute(() -> connections.admit(connection, false));
    return connection;
  }

  private void admit(
      LoginAnswer answer,
      Credentials credentials,
      Client client,
      CompletableFuture<Connection> connected) {
    try {
      if (stopping.getAsBoolean()) throw shuttingDown();
      if (!(answer instanceof LoginAnswer.Accepted login)) throw loginFailed(credentials, client);
      connections.checkLimit(login.user());
      ClientConnection connection = connections.create(Actor.of(login.user(), login), client);
      connections.admit(connection, true);
      Connections.answer(client, () -> connected.complete(connection));
    } catch (BrokerException refusal) {
      Connections.answer(client, () -> connected.completeExceptionally(refusal));
    }
  }

  private BrokerException loginFailed(Credentials credentials, Client client) {
    notifier.tell(
        Notifier.Type.SECURITY_AUTHENTICATION_VIOLATION,
        details -> {
          details.put(Notifier.REMOTE_ADDRESS, client.remoteAddress());
          if (credentials instanceof Credentials.Password password)
            details.put(Notifier.USER, password.user());
        });
    return new BrokerException(
        Reason.LOGIN_FAILED,
        credentials instanceof Credentials.Anonymous
            ? "This broker needs a login. Give a user name and password."
            : "The user name or password is wrong. Check both.");
  }

  private static String hostOf(Client client) {
    String address = client.remoteAddress();
    int colon = address.lastIndexOf(':');
    return (colon < 0 ? address : address.substring(0, colon)).replace("[", "").replace("]", "");
  }

  private static BrokerException unchecked(@Nullable Throwable cause) {
    return cause instanceof BrokerException refusal
        ? refusal
        : new BrokerException(Reason.LOGIN_UNAVAILABLE, LoginAnswer.Unavailable.FOR_THE_CLIENT);
  }

  static BrokerException shuttingDown() {
    return new BrokerException(
        Reason.SHUTTING_DOWN,
        "This broker has stopped serving. Connect again, here or to its standby.");
  }
}

package io.letomq.amqp.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.types.Binary;
import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.cluster.MemberLogin;
import io.letomq.core.security.Credentials;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.Connection;
import io.letomq.core.settings.SecuritySettings;
import io.letomq.transport.Endpoint;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The SASL layer: PLAIN, ANONYMOUS, EXTERNAL for a client certificate, and the members' own. */
final class Sasl {
  private static final Logger LOG = LoggerFactory.getLogger(Sasl.class);
  private static final String PLAIN = "PLAIN";
  private static final String ANONYMOUS = "ANONYMOUS";
  private static final String EXTERNAL = "EXTERNAL";

  private final AmqpSocket socket;
  private final Broker broker;
  private final Endpoint endpoint;

  private final List<String> offered = new ArrayList<>();

  /** What is done with the answer to the last challenge. Null before the first. */
  private @Nullable Consumer<byte[]> onResponse;

  Sasl(AmqpSocket socket, Broker broker, Endpoint endpoint) {
    this.socket = socket;
    this.broker = broker;
    this.endpoint = endpoint;
  }

  boolean hasStarted() {
    return !offered.isEmpty();
  }

  void start() {
    if (endpoint.hasClientCertificate()) offered.add(EXTERNAL);
    offered.add(PLAIN);
    if (broker.config().security().get(SecuritySettings.ALLOW_ANONYMOUS)) offered.add(ANONYMOUS);
    if (broker.cluster().login().isPresent()) offered.add(MemberLogin.MECHANISM);
    socket.output.frame(0, new Performative.SaslMechanisms(offered));
  }

  void onFrame(Performative performative) {
    if (onResponse == null
        && performative instanceof Performative.SaslInit init
        && offered.contains(init.mechanism())) {
      Binary response = init.initialResponse();
      choose(init.mechanism(), response == null ? new byte[0] : response.bytes());
    } else if (onResponse != null && performative instanceof Performative.SaslResponse answer) {
      onResponse.accept(answer.response().bytes());
    } else {
      refuseLogin();
    }
  }

  private void choose(String mechanism, byte[] response) {
    if (mechanism.equals(MemberLogin.MECHANISM)) greetMember(response);
    else if (!mechanism.equals(PLAIN)) logIn(new Credentials.Anonymous(), this::admit);
    else if (response.length == 0) challenge(response, this::logInWithPassword);
    else logInWithPassword(response);
  }

  private void greetMember(byte[] hello) {
    MemberLogin.Exchange exchange = broker.cluster().login().orElseThrow().asHost();
    byte[] nonce = answerAsHost(exchange, hello);
    if (nonce == null) refuseLogin();
    else challenge(nonce, proof -> checkProof(exchange, proof));
  }

  /**
   * A proof is a guess at the cluster's password, so it is slowed as any login is, and a wrong one
   * counts as a wrong password. The host's proof waits too, since it tells the caller it was right.
   */
  private void checkProof(MemberLogin.Exchange exchange, byte[] proof) {
    byte[] ownProof = answerAsHost(exchange, proof);
    if (ownProof == null) {
      String user = broker.config().cluster().get(ClusterSettings.USER);
      logIn(new Credentials.Password(user, HexFormat.of().formatHex(proof)), any -> refuseLogin());
    } else {
      Credentials member = broker.cluster().login().orElseThrow().credentials();
      logIn(member, login -> challenge(ownProof, lastResponse -> admit(login)));
    }
  }

  private byte @Nullable [] answerAsHost(MemberLogin.Exchange exchange, byte[] heard) {
    try {
      return exchange.answer(heard);
    } catch (MemberLogin.NotAMemberException refusal) {
      LOG.debug(
          "{} is not let into the cluster: {}", endpoint.remoteAddress(), refusal.getMessage());
      return null;
    }
  }

  private void challenge(byte[] bytes, Consumer<byte[]> then) {
    onResponse = then;
    socket.output.frame(0, new Performative.SaslChallenge(new Binary(bytes)));
  }

  /** RFC 4616: whom to act for, the user and the password, with NULs between them. */
  private void logInWithPassword(byte[] response) {
    String[] parts = new String(response, UTF_8).split("\0", -1);
    if (parts.length == 3 && (parts[0].isEmpty() || parts[0].equals(parts[1]))) {
      logIn(new Credentials.Password(parts[1], parts[2]), this::admit);
    } else {
      refuseLogin();
    }
  }

  private void logIn(Credentials credentials, Consumer<Connection> then) {
    socket.await(
        endpoint.login(credentials, socket),
        (login, failure) -> {
          if (login != null) {
            then.accept(login);
          } else if (Errors.is(requireNonNull(failure), BrokerException.Reason.LOGIN_FAILED)) {
            refuseLogin();
          } else {
            refuse(Performative.SaslOutcome.TEMPORARY_FAILURE);
          }
        });
  }

  private void admit(Connection login) {
    socket.loggedIn(login);
    socket.expectProtocolHeader();
    socket.output.frame(0, new Performative.SaslOutcome(Performative.SaslOutcome.OK));
  }

  private void refuseLogin() {
    refuse(Performative.SaslOutcome.BAD_CREDENTIALS);
  }

  private void refuse(int code) {
    socket.output.frame(0, new Performative.SaslOutcome(code));
    socket.close();
  }
}

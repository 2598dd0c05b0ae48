package io.letomq.cluster.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.letomq.amqpcodec.frame.FrameOutput;
import io.letomq.amqpcodec.frame.Performative;
import io.letomq.amqpcodec.types.Binary;
import io.letomq.cluster.link.LinkSettings;
import io.letomq.cluster.link.Remote;
import io.letomq.core.cluster.MemberLogin;
import java.util.List;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/** The client's side of the SASL layer. */
final class SaslLogin {
  private static final String PLAIN = "PLAIN";
  private static final String EXTERNAL = "EXTERNAL";
  private static final String ANONYMOUS = "ANONYMOUS";

  private final FrameOutput output;
  private final String user;
  private final String password;
  private final MemberLogin.@Nullable Exchange member;

  SaslLogin(FrameOutput output, Remote remote) {
    this.output = output;
    user = remote.settings().get(LinkSettings.USER);
    password = remote.settings().get(LinkSettings.PASSWORD);
    member = remote.memberLogin() == null ? null : remote.memberLogin().get();
  }

  /** Returns true once the login has succeeded. */
  boolean onFrame(Performative frame) throws SaslException {
    if (frame instanceof Performative.SaslMechanisms offer) {
      start(offer.mechanisms());
    } else if (frame instanceof Performative.SaslChallenge challenge && member != null) {
      output.frame(0, new Performative.SaslResponse(answer(member, challenge.challenge().bytes())));
    } else if (frame instanceof Performative.SaslOutcome outcome) {
      check(outcome.code());
      return true;
    } else {
      throw new SaslException("The other broker does not follow the rules of logging in.");
    }
    return false;
  }

  private void start(List<String> offered) throws SaslException {
    String mechanism;
    Binary response = new Binary(new byte[0]);
    if (member != null) {
      mechanism = MemberLogin.MECHANISM;
      response = answer(member, new byte[0]);
    } else if (user.isEmpty()) {
      mechanism = offered.contains(EXTERNAL) ? EXTERNAL : ANONYMOUS;
    } else {
      mechanism = PLAIN;
      response = new Binary(("\0" + user + "\0" + password).getBytes(UTF_8));
    }
    if (!offered.contains(mechanism))
      throw new SaslException(
          mechanism.equals(ANONYMOUS)
              ? "The other broker needs a login. Set user and password."
              : "The other broker offers the logins %s, but not %s. Check its configuration."
                  .formatted(offered, mechanism));
    output.frame(0, new Performative.SaslInit(mechanism, response));
  }

  private void check(int code) throws SaslException {
    if (code == Performative.SaslOutcome.BAD_CREDENTIALS && member != null)
      throw new SaslException(
          "The login was refused. Check that both have the same cluster name, user and password, and that the user exists there.");
    if (code == Performative.SaslOutcome.BAD_CREDENTIALS)
      throw new SaslException(
          user.isEmpty()
              ? "The login was refused. Check the credentials."
              : "The login of user '%s' was refused. Check the user and the password."
                  .formatted(user));
    if (code != Performative.SaslOutcome.OK)
      throw new SaslException("The other broker takes no login now. Its log may say why.");
    if (member != null && !member.isProven())
      throw new SaslException("The other broker did not prove who it is.");
  }

  private static Binary answer(MemberLogin.Exchange exchange, byte[] challenge)
      throws SaslException {
    try {
      return new Binary(exchange.answer(challenge));
    } catch (MemberLogin.NotAMemberException refusal) {
      throw new SaslException("The broker there is no member: " + refusal.getMessage() + ".");
    }
  }
}

package io.letomq.it.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.cluster.ClusterSettings;
import io.letomq.core.cluster.MemberLogin;
import io.letomq.core.settings.Settings;
import io.letomq.it.harness.BrokerProcess;
import io.letomq.it.harness.Store;
import io.letomq.testkit.Ports;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.security.SaslChallenge;
import org.apache.qpid.proton.amqp.security.SaslCode;
import org.apache.qpid.proton.amqp.security.SaslInit;
import org.apache.qpid.proton.amqp.security.SaslMechanisms;
import org.apache.qpid.proton.amqp.security.SaslOutcome;
import org.apache.qpid.proton.amqp.security.SaslResponse;
import org.junit.jupiter.api.Test;

/** The members' login is no quicker way to try passwords than any other. */
class MemberLoginThrottleTest {
  private static final int GUESSES = 30;

  @Test
  void aBurstOfWrongProofsIsMostlyRefusedUnchecked() throws Exception {
    MemberLogin guesser =
        new MemberLogin(
            Settings.NONE
                .with(ClusterSettings.NAME, "shop")
                .with(ClusterSettings.USER, BrokerProcess.USER)
                .with(ClusterSettings.PASSWORD, "a-guess"),
            "");
    String cluster =
        "cluster: {name: shop, user: %s, password: %s, members: ['amqp://127.0.0.1:%d']}\n"
            .formatted(BrokerProcess.USER, BrokerProcess.PASSWORD, Ports.free());
    try (BrokerProcess broker = BrokerProcess.on(Store.JOURNAL).yaml(cluster).start()) {
      broker.awaitOutput("is live");
      List<RawAmqp> callers = new ArrayList<>();
      for (int i = 0; i < GUESSES; i++) callers.add(offerProof(broker, guesser.asCaller("")));
      List<SaslCode> outcomes = new ArrayList<>();
      for (RawAmqp caller : callers) {
        try (caller) {
          outcomes.add(caller.expect(SaslOutcome.class).getCode());
        }
      }
      assertThat(outcomes).startsWith(SaslCode.AUTH).containsOnly(SaslCode.AUTH, SaslCode.SYS_TEMP);
    }
  }

  private static RawAmqp offerProof(BrokerProcess broker, MemberLogin.Exchange exchange)
      throws IOException, MemberLogin.NotAMemberException {
    RawAmqp caller = new RawAmqp(broker.port());
    caller.exchangeHeader(RawAmqp.SASL_HEADER);
    caller.expect(SaslMechanisms.class);
    SaslInit hello = new SaslInit();
    hello.setMechanism(Symbol.valueOf(MemberLogin.MECHANISM));
    hello.setInitialResponse(new Binary(exchange.answer(new byte[0])));
    caller.send(hello);
    SaslResponse proof = new SaslResponse();
    proof.setResponse(
        new Binary(exchange.answer(caller.expect(SaslChallenge.class).getChallenge().getArray())));
    caller.send(proof);
    return caller;
  }
}

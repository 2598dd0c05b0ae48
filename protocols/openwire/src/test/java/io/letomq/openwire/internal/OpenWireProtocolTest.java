package io.letomq.openwire.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.message.MessageFormat;
import io.letomq.core.settings.BrokerConfig;
import io.letomq.core.settings.Settings;
import io.letomq.openwire.internal.message.OpenWireMessageFormat;
import io.letomq.testkit.engine.TestBroker;
import io.letomq.transport.Protocol;
import io.netty.buffer.Unpooled;
import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.api.Test;

class OpenWireProtocolTest {
  @Test
  void aBrokerStartsWithoutLoadingActiveMqsClasses() throws Exception {
    URL module = OpenWireProtocol.class.getProtectionDomain().getCodeSource().getLocation();
    ClassLoader withoutActiveMq =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("org.apache.activemq.") || name.startsWith("io.letomq.openwire."))
              throw new ClassNotFoundException(name);
            return super.loadClass(name, resolve);
          }
        };
    try (var loader = new URLClassLoader(new URL[] {module}, withoutActiveMq)) {
      var protocol =
          (Protocol)
              loader.loadClass(OpenWireProtocol.class.getName()).getConstructor().newInstance();
      var format =
          (MessageFormat)
              loader
                  .loadClass(OpenWireMessageFormat.class.getName())
                  .getConstructor()
                  .newInstance();

      assertThat(format.name()).isEqualTo("openwire");
      assertThat(protocol.settings()).allSatisfy(Settings.NONE::get);
      assertThat(protocol.detect(Unpooled.copiedBuffer("AMQP", US_ASCII)))
          .isEqualTo(Protocol.Match.NO);
      assertThat(protocol.start(new TestBroker(BrokerConfig.DEFAULT).engine())).isNotNull();
    }
  }
}

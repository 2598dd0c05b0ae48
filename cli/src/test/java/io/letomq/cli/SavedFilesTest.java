package io.letomq.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.letomq.cli.internal.artemis.Conversion;
import io.letomq.cli.internal.config.Configuration;
import io.letomq.cli.internal.failure.Failure;
import io.letomq.cli.internal.users.UsersFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A file as people save, type or paste it means what a clean one does, or is told what is wrong.
 */
class SavedFilesTest {
  enum Sample {
    BROKER_YAML(
        """
        name: zürich-1
        store:
          type: jdbc
        ha:
          preferred: true
        security-settings:
          - match: "orders.#"
            permissions:
              send: [shop, web]
        address-settings:
          - match: "orders.#"
            max-delivery-attempts: 3
        """),
    USERS_YAML(
        """
        users:
          - name: zürich-1
            password: pbkdf2-sha512:10:YS1zYWx0LWZvci10ZXN0cw==:cn++FGTcWbevnHHbvN/OYzjSft84XfLomH2XscUm58E=
            roles: [shop, web]
        """),
    BROKER_XML(
        """
        <?xml version="1.0" encoding="UTF-8"?>
        <configuration xmlns="urn:activemq">
          <core xmlns="urn:activemq:core">
            <name>zürich-1</name>
            <persistence-enabled>true</persistence-enabled>
            <acceptors>
              <acceptor name="a">tcp://127.0.0.1:7001?protocols=AMQP,CORE;connectionsAllowed=5</acceptor>
            </acceptors>
            <security-settings>
              <security-setting match="orders.#">
                <permission type="send" roles="shop,web"/>
              </security-setting>
            </security-settings>
          </core>
        </configuration>
        """);

    final String text;

    Sample(String text) {
      this.text = text;
    }
  }

  private static final Map<String, UnaryOperator<String>> HABITS =
      Map.of(
          "Windows line ends", text -> text.replace("\n", "\r\n"),
          "old Mac line ends", text -> text.replace("\n", "\r"),
          "mixed line ends", text -> text.replaceAll("\n(.*\n)", "\r\n$1"),
          "no last line end", String::strip,
          "blank lines", text -> text.replace("\n", "\n\n   \n"),
          "spaces at line ends", text -> text.replace("\n", "  \n"),
          "a byte-order mark", text -> "\uFEFF" + text);

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void anEditorsHabitsChangeNothing(Sample sample) throws IOException {
    String clean = meaning(sample, sample.text);
    assertThat(clean).contains("zürich-1", "shop", "web");
    for (var habit : HABITS.entrySet()) {
      assertThat(meaning(sample, habit.getValue().apply(sample.text)))
          .as(habit.getKey())
          .isEqualTo(clean);
    }
    String wide = "\uFEFF" + sample.text.replace("UTF-8", "UTF-16").replace("\n", "\r\n");
    for (var encoding : List.of(UTF_16LE, UTF_16BE)) {
      assertThat(meaning(sample, wide.getBytes(encoding))).as("%s", encoding).isEqualTo(clean);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aLegacyEncodingIsNamed(Sample sample) {
    assertRefused(sample, sample.text.getBytes(ISO_8859_1), "Save it as UTF-8");
  }

  @Test
  void xmlThatNotepadSavedAsUnicodeIsToldItsEncoding() {
    byte[] content = ("\uFEFF" + Sample.BROKER_XML.text).getBytes(UTF_16LE);
    assertRefused(Sample.BROKER_XML, content, "Save it as UTF-8");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '´',
      textBlock =
          """
          BROKER_YAML | name: z          | ---~name: z
          BROKER_YAML | store:           | Store:   # where it all goes
          BROKER_YAML | attempts: 3      | attempts: "3"
          BROKER_YAML | [shop, web]      | shop,web
          USERS_YAML  | users:           | ---~# Who may log in~USERS:
          USERS_YAML  | [shop, web]      | ~    - shop~    - 'web'
          USERS_YAML  | [shop, web]      | shop , web
          BROKER_XML  | >true<           | >TRUE<
          BROKER_XML  | >zürich-1<       | >~  zürich-1 <!-- Switzerland -->~<
          BROKER_XML  | >zürich-1<       | ><![CDATA[zürich-1]]><
          BROKER_XML  | shop,web         | shop, web
          BROKER_XML  | ;connections     | ;~        connections
          BROKER_XML  | AMQP,CORE        | amqp, core
          """)
  void anotherSpellingMeansTheSame(Sample sample, String clean, String typed) throws IOException {
    assertThat(meaning(sample, retyped(sample, clean, typed)))
        .isEqualTo(meaning(sample, sample.text));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '´',
      textBlock =
          """
          BROKER_YAML | "orders.#"   | “orders.#”         | line 7: match has a typographic quote
          BROKER_YAML | zürich-1     | ´zürich-1\u00a0´   | line 1: name has a typographic quote or a no-break space
          BROKER_YAML | ´  type´     | ´\u00a0\u00a0type´ | no-break space
          BROKER_YAML | ´  type´     | ´\ttype´           | Indent with spaces
          BROKER_YAML | name: z      | ```yaml~name: z    | line 1: this is not valid YAML: found character '`'
          BROKER_YAML | jdbc         | jdbc.              | Choose from: jdbc
          USERS_YAML  | zürich-1     | ‘zürich-1’         | line 2: name has a typographic quote
          USERS_YAML  | [shop, web]  | [shop,\u00a0web]   | line 4: roles has a typographic quote or a no-break space
          USERS_YAML  | pbkdf2-sha51 | secret #           | leto user
          BROKER_XML  | <?xml        | ~<?xml             | something stands before <?xml
          BROKER_XML  | <?xml        | ```xml~<?xml       | nothing before <?xml
          BROKER_XML  | name="a"     | name=“a”           | line 7
          """)
  void whatCannotBeTakenAsMeantIsNamed(Sample sample, String clean, String typed, String cause) {
    assertRefused(sample, retyped(sample, clean, typed).getBytes(UTF_8), cause);
  }

  private static String retyped(Sample sample, String clean, String typed) {
    assertThat(sample.text).contains(clean);
    return sample.text.replace(clean, typed.replace('~', '\n'));
  }

  private void assertRefused(Sample sample, byte[] content, String cause) {
    assertThatThrownBy(() -> meaning(sample, content))
        .extracting(Failure::of)
        .satisfies(
            failure -> {
              assertThat(failure.message()).contains(cause);
              assertThat(failure.exitStatus()).isEqualTo(Failure.USAGE);
            });
  }

  private String meaning(Sample sample, String text) throws IOException {
    return meaning(sample, text.getBytes(UTF_8));
  }

  private String meaning(Sample sample, byte[] content) throws IOException {
    return switch (sample) {
      case BROKER_YAML -> resolved(content);
      case USERS_YAML ->
          new UsersFile(Files.write(folder.resolve("users.yaml"), content))
              .read().values().stream()
                  .map(user -> user.name() + user.roles() + user.password().text())
                  .toList()
                  .toString();
      case BROKER_XML -> {
        Files.write(Files.createDirectories(folder.resolve("etc")).resolve("broker.xml"), content);
        var result = Conversion.of(folder, 0, Map.of(), false, Map.of());
        yield resolved(result.brokerYaml().getBytes(UTF_8)) + result.report();
      }
    };
  }

  private String resolved(byte[] yaml) {
    return Configuration.read("broker.yaml", yaml, folder, Map.of()).resolved();
  }
}

package io.letomq.cli.internal.users;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UsersTest {
  /** PBKDF2-HMAC-SHA1 of "from-artemis", computed with Python's hashlib. */
  private static final PasswordHash QUICK =
      PasswordHash.parse(
          "ENC(1024:000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F:"
              + "5301ADDA192A65C2C831D9A686F2E126E7AFEE3AF8EC77CF0A77DB330BE7F12F77F2DB5A3E2785D1806D9B0380A516EF9D1FD3FA21D1F4187AE47150143B571F)");

  private static final Account ANN = new Account("ann", QUICK, List.of("shop", "no"));

  private Path path;
  private UsersFile file;

  @BeforeEach
  void writeFile(@TempDir Path folder) throws IOException {
    path = folder.resolve("users.yaml");
    file = new UsersFile(path);
    file.write(List.of(ANN));
  }

  @Test
  void aHashIsSaltedAndMatchesOnlyItsPassword() {
    PasswordHash hash = PasswordHash.parse(PasswordHash.of("pässwörd").text());
    assertThat(hash.matches("pässwörd")).isTrue();
    assertThat(hash.matches("")).isFalse();
    assertThat(PasswordHash.of("pässwörd").text()).isNotEqualTo(hash.text());
  }

  @Test
  void aProvenLoginNeedsNoSecondHashAndAdmitsNoOtherPassword() throws IOException {
    try (LocalUsers users = new LocalUsers(file, "token")) {
      assertThat(login(users, "ann", "from-artemis"))
          .contains(new User("ann", Set.of("shop", "no")));
      assertThat(users.logIn(new Credentials.Password("ann", "from-artemis"), "")).isDone();
      assertThat(login(users, "ann", "wrong")).isEmpty();
      assertThat(login(users, "ann", "token")).isEmpty();
      assertThat(login(users, "bob", "from-artemis")).isEmpty();
    }
  }

  @Test
  void theOwnerLogsInWithTheTokenAlone() throws IOException {
    try (LocalUsers users = new LocalUsers(file, "token")) {
      assertThat(login(users, Account.OWNER, "token").orElseThrow().roles()).containsOnly("admin");
      assertThat(login(users, Account.OWNER, "")).isEmpty();
      assertThat(users.logIn(new Credentials.Certificate(Account.OWNER), "").join())
          .isEqualTo(new LoginAnswer.Rejected());
    }
    assertThatThrownBy(() -> new Account(Account.OWNER, QUICK, List.of()))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aBrokenFileChangesNothingAndARemovedUserIsForgotten() throws IOException {
    try (LocalUsers users = new LocalUsers(file, "token")) {
      Files.writeString(path, "users: [");
      await()
          .during(Duration.ofSeconds(2))
          .until(() -> login(users, "ann", "from-artemis").isPresent());
      file.write(List.of(new Account("bob", QUICK, List.of())));
      await().until(() -> login(users, "ann", "from-artemis").isEmpty());
      assertThat(login(users, "bob", "from-artemis")).isPresent();
    }
  }

  @Test
  void aPlainPasswordIsRefusedWithoutBeingRepeated() throws IOException {
    Files.writeString(path, "users:\n  - name: ann\n    password: hunter2\n");
    assertThatThrownBy(file::read)
        .hasMessageContainingAll("line 3", "leto user add")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aNewFileIsPrivateAndAnEditKeepsWhatTheOperatorChose() throws IOException {
    assertThat(Files.getPosixFilePermissions(path))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-r-----"));
    file.edit(accounts -> accounts.put("007", new Account("007", QUICK, List.of("null"))));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
        .isEqualTo("rw-r-----");
    assertThat(file.read()).containsOnlyKeys("ann", "007");
    assertThat(file.read().get("007").roles()).containsExactly("null");
  }

  private static Optional<User> login(LocalUsers users, String name, String password) {
    LoginAnswer answer = users.logIn(new Credentials.Password(name, password), "").join();
    return answer instanceof LoginAnswer.Accepted login
        ? Optional.of(login.user())
        : Optional.empty();
  }
}

package io.letomq.cli.internal.users;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.letomq.core.management.StoredUser;
import io.letomq.core.security.Authenticator;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import io.letomq.testkit.engine.ManualLoop;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginPipelineTest {
  private static final User DORA = new User("dora", Set.of("shop"));
  private static final Authenticator ANYONE = credentials -> completedFuture(Optional.of(DORA));
  private static final Authenticator NOBODY = credentials -> completedFuture(Optional.empty());

  private LocalUsers local;

  @BeforeEach
  void addAnn(@TempDir Path folder) throws IOException {
    local = new LocalUsers(new UsersFile(folder.resolve("users.yaml")), "token");
    local.share(List.of(new StoredUser("ann", PasswordHash.of("pw").text(), List.of("shop"))));
  }

  @AfterEach
  void close() {
    local.close();
  }

  @Test
  void theFirstSourceThatDoesNotAbstainDecides() {
    assertThat(logIn(pipeline(NOBODY, ANYONE), "dora", "pw"))
        .isInstanceOfSatisfying(Accepted.class, login -> assertThat(login.user()).isEqualTo(DORA));
    assertThat(logIn(pipeline(ANYONE), "ann", "wrong")).isEqualTo(new LoginAnswer.Rejected());
    assertThat(logIn(pipeline(NOBODY), "dora", "pw")).isEqualTo(new LoginAnswer.Rejected());
  }

  @Test
  void noPlugInSpeaksForALocalUserWhoWasRemoved() {
    LoginSource pipeline = pipeline(ANYONE);
    Accepted ann = (Accepted) logIn(pipeline, "ann", "pw");
    local.share(List.of());
    assertThat(ann.source().renew(ann).join()).isNotInstanceOf(Accepted.class);
    assertThat(pipeline.lookUp(ann.user())).isEmpty();
  }

  @Test
  void aPlugInThatFailsHangsOrAnswersWronglyLeavesTheLoginUnchecked() {
    List<Authenticator> broken =
        List.of(
            credentials -> null,
            credentials -> completedFuture(null),
            credentials -> completedFuture(Optional.of(new User(null, Set.of()))),
            credentials -> CompletableFuture.failedFuture(new IOException("down")),
            credentials -> new CompletableFuture<>(),
            credentials -> {
              throw new NoClassDefFoundError();
            });
    for (Authenticator plugin : broken)
      assertThat(logIn(pipeline(plugin, ANYONE), "dora", "pw"))
          .isInstanceOfSatisfying(
              LoginAnswer.Unavailable.class,
              answer -> assertThat(answer.reason()).contains(plugin.getClass().getName()));
  }

  @Test
  void loginsThatWaitForASilentDirectoryHoldNoLocalUserUp() {
    LoginSource silent = (credentials, host) -> new CompletableFuture<>();
    LoginSource pipeline = LoginPipeline.of(local, silent, null, new ManualLoop());
    for (int i = 0; i < 50; i++) pipeline.logIn(new Credentials.Password("user" + i, "pw"), "::1");
    assertThat(pipeline.logIn(new Credentials.Password("ann", "pw"), "::1"))
        .succeedsWithin(Duration.ofMinutes(1))
        .isInstanceOf(Accepted.class);
  }

  private LoginSource pipeline(Authenticator... plugins) {
    List<LoginSource> sources = new ArrayList<>(List.of(local));
    for (Authenticator plugin : plugins)
      sources.add(new PluginLogins(plugin, Duration.ofSeconds(3)));
    return new LoginPipeline(sources, local);
  }

  private static LoginAnswer logIn(LoginSource source, String name, String password) {
    return source.logIn(new Credentials.Password(name, password), "127.0.0.1").join();
  }
}

package io.letomq.cli.internal.users;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import io.letomq.core.management.StoredUser;
import io.letomq.core.security.Credentials;
import io.letomq.core.security.LoginAnswer;
import io.letomq.core.security.LoginAnswer.Accepted;
import io.letomq.core.security.LoginSource;
import io.letomq.core.security.User;
import io.letomq.core.session.BrokerException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Checks logins against users.yaml and the store's users. A password is hashed slowly once; after
 * that a quick keyed digest of it, kept in memory, is enough.
 */
public final class LocalUsers implements LoginSource, AutoCloseable {
  private static final User OWNER = new User(Account.OWNER, Set.of(User.ADMIN_ROLE));

  /** Different logins that may wait for the slow hash. Known ones never wait. */
  private static final int MAX_WAITING = 1_000;

  private final LiveAccounts accounts;
  private final byte[] ownerToken;
  private final QuickDigest quick = new QuickDigest();
  private final ExecutorService hasher =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("leto-password-hash", true));

  /** A changed password takes effect however many logins wait. */
  private final ExecutorService rehasher =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("leto-password-recheck", true));

  /** By the text of a slow hash, the quick digest of the password that matched it. */
  private final Map<String, byte[]> proven = new ConcurrentHashMap<>();

  /** Clients that reconnect together with one login share one check. */
  private final Map<String, CompletableFuture<Optional<User>>> waiting = new ConcurrentHashMap<>();

  private volatile Map<String, Account> shared = Map.of();

  /** The token is the password of {@link Account#OWNER}. */
  public LocalUsers(UsersFile file, String ownerToken) throws IOException {
    this.ownerToken = quick.of(ownerToken);
    accounts = new LiveAccounts(file, this::forgetOtherHashes);
  }

  /** Has the hash compiled in the background, so that the first login does not wait for that. */
  public void warmUp() {
    if (hasUsers()) hasher.execute(() -> PasswordHash.decoy().matches("warm-up"));
  }

  /** Sets the users that come from the store. The file wins where both have a name. */
  public void share(List<StoredUser> users) {
    Map<String, Account> byName = new HashMap<>();
    for (StoredUser user : users)
      byName.put(
          user.name(),
          new Account(user.name(), PasswordHash.parse(user.passwordHash()), user.roles()));
    shared = byName;
    forgetOtherHashes();
  }

  Map<String, Account> accountsInFile() {
    return accounts.byName();
  }

  public boolean hasUsers() {
    return !accountsInFile().isEmpty();
  }

  @Override
  public CompletableFuture<LoginAnswer> logIn(Credentials credentials, String host) {
    return decide(credentials, this::check);
  }

  @Override
  public CompletableFuture<LoginAnswer> renew(Accepted login) {
    return decide(requireNonNull(login.credentials()), this::recheck);
  }

  /** An unknown name takes as long as a wrong password, so that timing gives no names away. */
  CompletableFuture<LoginAnswer> rejectUnknown(Credentials credentials) {
    return credentials instanceof Credentials.Password login
        ? check(login).thenApply(user -> answer(user, login))
        : completedFuture(new LoginAnswer.Rejected());
  }

  @Override
  public Optional<User> lookUp(User earlier) {
    return earlier.name().equals(Account.OWNER)
        ? Optional.of(OWNER)
        : account(earlier.name()).map(Account::user);
  }

  @Override
  public void close() {
    rehasher.shutdownNow();
    accounts.close();
    hasher.shutdownNow();
  }

  private CompletableFuture<LoginAnswer> decide(
      Credentials credentials,
      Function<Credentials.Password, CompletableFuture<Optional<User>>> checker) {
    if (credentials instanceof Credentials.Password login && knows(login.user()))
      return checker.apply(login).thenApply(user -> answer(user, login));
    if (credentials instanceof Credentials.Certificate certificate && knows(certificate.user()))
      return completedFuture(answer(account(certificate.user()).map(Account::user), certificate));
    return completedFuture(new LoginAnswer.Abstained());
  }

  /** Whether no directory or issuer may give a user this name. */
  public boolean reserves(String name) {
    return knows(name) || name.equals(User.ANONYMOUS);
  }

  boolean knows(String name) {
    return name.equals(Account.OWNER) || account(name).isPresent();
  }

  private LoginAnswer answer(Optional<User> user, Credentials credentials) {
    return user.isPresent()
        ? new Accepted(user.get(), this, credentials, Accepted.BRIEFLY)
        : new LoginAnswer.Rejected();
  }

  private CompletableFuture<Optional<User>> recheck(Credentials.Password login) {
    byte[] digest = quick.of(login.password());
    Optional<User> known = provenUser(login.user(), digest);
    return known.isPresent()
        ? completedFuture(known)
        : CompletableFuture.supplyAsync(() -> hash(login, digest), rehasher);
  }

  private CompletableFuture<Optional<User>> check(Credentials.Password login) {
    byte[] digest = quick.of(login.password());
    Optional<User> known = provenUser(login.user(), digest);
    if (known.isPresent() || login.user().equals(Account.OWNER)) return completedFuture(known);
    if (waiting.size() >= MAX_WAITING) {
      return CompletableFuture.failedFuture(
          new BrokerException(
              BrokerException.Reason.LIMIT_EXCEEDED,
              MAX_WAITING + " logins are waiting to be checked. Try again shortly."));
    }
    String attempt = quick.textOf(login.password()) + login.user();
    CompletableFuture<Optional<User>> outcome =
        waiting.computeIfAbsent(
            attempt, key -> CompletableFuture.supplyAsync(() -> hash(login, digest), hasher));
    return outcome.whenComplete((user, failure) -> waiting.remove(attempt, outcome));
  }

  private Optional<User> provenUser(String name, byte[] digest) {
    if (name.equals(Account.OWNER))
      return MessageDigest.isEqual(digest, ownerToken) ? Optional.of(OWNER) : Optional.empty();
    return account(name)
        .filter(found -> MessageDigest.isEqual(digest, proven.get(found.password().text())))
        .map(Account::user);
  }

  private Optional<User> hash(Credentials.Password login, byte[] digest) {
    Optional<Account> account = account(login.user());
    PasswordHash hash = account.map(Account::password).orElseGet(PasswordHash::decoy);
    if (!hash.matches(login.password())) return Optional.empty();
    proven.put(hash.text(), digest);
    return account.map(Account::user);
  }

  private Optional<Account> account(String name) {
    return Optional.ofNullable(accountsInFile().get(name))
        .or(() -> Optional.ofNullable(shared.get(name)));
  }

  private void forgetOtherHashes() {
    Stream<Account> all =
        Stream.concat(accountsInFile().values().stream(), shared.values().stream());
    proven.keySet().retainAll(all.map(account -> account.password().text()).collect(toSet()));
  }
}

package io.letomq.core.internal.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.letomq.core.internal.access.Actor;
import io.letomq.core.internal.topology.Address;
import io.letomq.core.management.JobView;
import io.letomq.core.management.Management;
import io.letomq.core.management.Operator;
import io.letomq.core.security.Permission;
import io.letomq.core.session.Broker;
import io.letomq.core.session.BrokerException;
import io.letomq.core.session.BrokerException.Reason;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one operator's requests on the loop if they are permitted, and audits the changes. */
final class OperatorAccess {
  private static final Logger AUDIT = LoggerFactory.getLogger(Management.AUDIT_LOGGER);

  private final ManagementService service;
  private final Actor actor;
  private final String who;

  OperatorAccess(ManagementService service, @Nullable Operator operator) {
    this.service = service;
    actor = operator == null ? Actor.broker() : Actor.of(operator.user(), operator.login());
    who =
        operator == null
            ? "The broker"
            : "User '%s' (%s)".formatted(operator.user().name(), operator.via());
  }

  <T> CompletableFuture<T> look(Supplier<T> request) {
    return lookSlowly(() -> completedFuture(request.get()));
  }

  <T> CompletableFuture<T> lookSlowly(Supplier<CompletableFuture<T>> request) {
    return service.onLoop(
        () -> {
          checkMayLook();
          return request.get();
        });
  }

  <T> CompletableFuture<T> change(String what, Supplier<T> request) {
    return changeSlowly(what, this::checkMayChange, () -> completedFuture(request.get()));
  }

  /** The request completes on the loop. It is audited then, and answered once it is durable. */
  <T> CompletableFuture<T> changeSlowly(
      String what, Runnable permissionCheck, Supplier<CompletableFuture<T>> request) {
    return service.onLoop(
        () -> {
          try {
            permissionCheck.run();
          } catch (BrokerException refusal) {
            if (refusal.reason() == Reason.NOT_PERMITTED)
              AUDIT.warn("{} was not permitted to {}", who, what);
            throw refusal;
          }
          return request
              .get()
              .thenCompose(
                  result -> {
                    AUDIT.info("{}: {}", who, what);
                    return service.whenDurable(result);
                  });
        });
  }

  CompletableFuture<JobView> startJob(String what, boolean onlyCounts, Supplier<JobView> start) {
    if (onlyCounts) return look(() -> whilePermitted(this::checkMayLook, start.get()));
    return change(
        what,
        () -> {
          JobView job = start.get();
          service.jobs.existing(job.id()).await(-1).thenAccept(ended -> auditEnd(what, ended));
          return whilePermitted(this::checkMayChange, job);
        });
  }

  /** As {@link Management#stopIfRevoked}. */
  void stopIfRevoked(CompletableFuture<?> work, Runnable stop) {
    service.loop.execute(() -> watch(this::checkMayChange, service.backOnLoop(work), stop));
  }

  /** Runs the action if the check ceases to pass before the work completes, on the loop. */
  private void watch(Runnable permissionCheck, CompletableFuture<?> work, Runnable stop) {
    Runnable unwatch =
        service.logins.watch(
            actor,
            () -> {
              try {
                permissionCheck.run();
              } catch (BrokerException refusal) {
                stop.run();
              }
            });
    work.whenComplete((result, failure) -> unwatch.run());
  }

  private void checkMayLook() {
    if (!service.access.manages(actor))
      service.access.check(actor, Permission.VIEW, managementAddress());
  }

  void checkMayChange() {
    if (!edits()) service.access.check(actor, Permission.MANAGE, managementAddress());
  }

  /** An operator may delete any address, and anyone else those that deleteAddress covers. */
  void checkMayDelete(String name, boolean force) {
    if (mayChangeAnything()) return;
    Address address = service.topology.address(name);
    service.access.check(actor, Permission.DELETE_ADDRESS, address);
    if (force) address.queues().forEach(queue -> service.destinations.checkMayDelete(actor, queue));
  }

  boolean mayChangeAnything() {
    return service.access.manages(actor) || edits();
  }

  private void auditEnd(String what, JobView job) {
    AUDIT.info("{}: {}: {} done, {} skipped", who, what, job.done(), job.skipped());
  }

  /** Stops the job as soon as its operator could not start it again. */
  private JobView whilePermitted(Runnable permissionCheck, JobView job) {
    watch(
        permissionCheck,
        service.jobs.existing(job.id()).await(-1),
        () -> service.jobs.stop(job.id(), "Its operator no longer has the permission."));
    return job;
  }

  /**
   * A wildcard does not count: Artemis ignores edit by default, so one under # must not become the
   * right to change everything. View is needed because a change answers with what it changed.
   */
  private boolean edits() {
    Address address = managementAddress();
    return service.access.permitsByName(actor, Permission.EDIT, address)
        && service.access.permits(actor, Permission.VIEW, address);
  }

  private Address managementAddress() {
    return service.topology.address(Broker.MANAGEMENT_ADDRESS);
  }
}

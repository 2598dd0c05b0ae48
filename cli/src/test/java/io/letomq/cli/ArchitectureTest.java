package io.letomq.cli;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arrows between the modules. It lives here because only this module sees them all. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/io/letomq/testkit/"))
          .importPackages("io.letomq");

  @ParameterizedTest(name = "{0} may use {1}")
  @CsvSource({
    "core, core",
    "journal, core",
    "migrations, core",
    "jdbc, core migrations",
    "transport, core",
    "amqpcodec, core transport",
    "amqp, core transport amqpcodec",
    "coreprotocol, core transport",
    "mqtt, core transport",
    "stomp, core transport",
    "managementprotocol, core",
    "cluster, core transport amqpcodec",
    "console, core transport"
  })
  void aModuleUsesOnlyThoseBelowIt(String module, String below) {
    String[] allowed =
        Arrays.stream((module + " " + below).split(" "))
            .map(name -> "io.letomq." + name + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage(allowed[0])
        .should()
        .dependOnClassesThat(resideInAPackage("io.letomq..").and(not(resideInAnyPackage(allowed))))
        .allowEmptyShould(true)
        .check(PRODUCT);
  }

  @Test
  void theCoreKnowsNoSqlNoNetworkAndNoFileFormat() {
    noClasses()
        .that()
        .resideInAPackage("io.letomq.core..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.sql..",
            "javax.sql..",
            "org.jooq..",
            "io.netty..",
            "java.net.http..",
            "com.sun.net.httpserver..",
            "tools.jackson..")
        .allowEmptyShould(true)
        .check(PRODUCT);
  }

  @ParameterizedTest
  @CsvSource({
    "cli",
    "core",
    "journal",
    "jdbc",
    "migrations",
    "transport",
    "amqpcodec",
    "amqp",
    "coreprotocol",
    "mqtt",
    "stomp",
    "managementprotocol"
  })
  void packagesFormNoCycle(String module) {
    slices()
        .matching("io.letomq." + module + ".(**)")
        .should()
        .beFreeOfCycles()
        // The classes that jOOQ generates refer to each other.
        .ignoreDependency(
            resideInAPackage("io.letomq.jdbc.internal.tables"),
            resideInAPackage("io.letomq.jdbc.internal"))
        .check(PRODUCT);
  }

  @Test
  void noStaticFieldCanBeReassigned() {
    fields()
        .that()
        .areStatic()
        .and()
        .doNotHaveModifier(JavaModifier.SYNTHETIC)
        .should()
        .beFinal()
        .because("several brokers may share one JVM")
        .allowEmptyShould(true)
        .check(PRODUCT);
  }
}

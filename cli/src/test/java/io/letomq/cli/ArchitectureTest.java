package io.letomq.cli;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import io.letomq.core.settings.BrokerConfig;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The arrows between the modules. It lives here because only this module sees them all. */
class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/io/letomq/testkit/"))
          .importPackages("io.letomq");

  /** Plug-ins written for the release may name these, so they share their names with others. */
  private static final Set<String> RELEASED_NAMES =
      Set.of(BrokerConfig.Address.class.getName(), BrokerConfig.Queue.class.getName());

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
    "openwire, core transport",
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

  @Test
  void dialectsAndTheStoreMeetOnlyInThePublicInterface() {
    String[] dialects = {
      "io.letomq.jdbc.internal.postgres",
      "io.letomq.jdbc.internal.h2",
      "io.letomq.jdbc.internal.mariadb"
    };
    noClasses()
        .that()
        .resideOutsideOfPackages(dialects)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage(dialects)
                .or(resideInAnyPackage("org.postgresql..", "org.h2..", "org.mariadb..")))
        .check(PRODUCT);
    for (String dialect : dialects) {
      noClasses()
          .that()
          .resideInAPackage(dialect)
          .should()
          .dependOnClassesThat(
              resideInAPackage("io.letomq.jdbc..")
                  .and(not(resideInAnyPackage(dialect, "io.letomq.jdbc.spi"))))
          .allowEmptyShould(true)
          .check(PRODUCT);
    }
  }

  /** By the word after io.letomq. */
  static Stream<String> modules() {
    return PRODUCT.stream().map(type -> type.getPackageName().split("\\.", -1)[2]).distinct();
  }

  @ParameterizedTest
  @MethodSource("modules")
  void noOtherModuleUsesItsInternals(String module) {
    noClasses()
        .that()
        .resideOutsideOfPackages(packagesInJarOf(module))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.letomq." + module + "..internal..")
        .check(PRODUCT);
  }

  @ParameterizedTest
  @MethodSource("modules")
  void noClassNameIsUsedTwice(String module) {
    assertThat(
            PRODUCT.that(resideInAPackage("io.letomq." + module + "..")).stream()
                .filter(
                    type -> !type.isAnonymousClass() && !RELEASED_NAMES.contains(type.getName()))
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @MethodSource("modules")
  void packagesFormNoCycle(String module) {
    slices()
        .assignedFrom(packagesOf(module))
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

  /** The embedding API is the public face of the jar that holds the commands. */
  private static String[] packagesInJarOf(String module) {
    return module.equals("cli")
        ? new String[] {"io.letomq.cli..", "io.letomq.embedded.."}
        : new String[] {"io.letomq." + module + ".."};
  }

  private static SliceAssignment packagesOf(String module) {
    return new SliceAssignment() {
      @Override
      public SliceIdentifier getIdentifierOf(JavaClass type) {
        return (type.getPackageName() + ".").startsWith("io.letomq." + module + ".")
            ? SliceIdentifier.of(type.getPackageName())
            : SliceIdentifier.ignore();
      }

      @Override
      public String getDescription() {
        return "the packages of " + module;
      }
    };
  }
}

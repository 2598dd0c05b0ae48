package io.letomq.it.harness;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Too long for bin/test. It runs with {@code -Dleto.long=true}, as from bin/test-matrix. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIfSystemProperty(named = "leto.long", matches = "true")
public @interface LongTest {}

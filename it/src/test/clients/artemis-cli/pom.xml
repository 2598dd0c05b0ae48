<?xml version="1.0" encoding="UTF-8"?>
<!-- Artemis's command line, which brings its whole broker along. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.letomq</groupId>
  <artifactId>leto-it-artemis-cli</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.activemq</groupId>
      <artifactId>artemis-cli</artifactId>
      <version>2.44.0</version>
    </dependency>
  </dependencies>
</project>

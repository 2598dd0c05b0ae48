<?xml version="1.0" encoding="UTF-8"?>
<!-- Lets one run of Maven find the libraries of all these programs. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.letomq</groupId>
  <artifactId>leto-it-clients</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <modules>
    <module>activemq-5.16</module>
    <module>artemis-2.40</module>
    <module>artemis-cli</module>
    <module>hornetq</module>
    <module>narayana</module>
    <module>spring-boot</module>
    <module>spring-jdbc</module>
  </modules>
</project>

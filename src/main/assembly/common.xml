<?xml version="1.0" encoding="UTF-8"?>
<!-- What both archives hold besides the libraries. -->
<component xmlns="http://maven.apache.org/ASSEMBLY-COMPONENT/2.2.0">
  <files>
    <file>
      <source>src/main/bin/dagctl</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>src/main/bin/dagctl.cmd</source>
      <outputDirectory>bin</outputDirectory>
      <lineEnding>crlf</lineEnding>
    </file>
    <file>
      <source>${project.build.directory}/dagctl.jar</source>
    </file>
    <file>
      <source>LICENSE</source>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}</directory>
      <includes>
        <include>README.md</include>
        <include>docs/**</include>
        <include>graphs/**</include>
        <include>sql/**</include>
      </includes>
    </fileSet>
  </fileSets>
</component>

# An OCI image that runs `mutanchor` in /project.
{
  dockerTools,
  bash,
  cacert,
  coreutils,
  mutanchor,
}:
dockerTools.buildLayeredImage {
  name = "mutanchor";
  tag = mutanchor.version;
  contents = [
    bash
    coreutils
    mutanchor
  ];
  extraCommands = "mkdir -m 1777 tmp";
  config = {
    Entrypoint = [ "/bin/mutanchor" ];
    WorkingDir = "/project";
    Env = [
      "HOME=/tmp"
      "PATH=/bin"
      "SSL_CERT_FILE=${cacert}/etc/ssl/certs/ca-bundle.crt"
    ];
  };
}

# Where test/images/install-tools puts things, and where test/images/run finds them.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# Read from the Dockerfile, so that the test follows it to a new Node.js line.
node_line=$(sed -n 's/^ARG RUNTIME_IMAGE=node:\([0-9]*\).*/\1/p' "$repository/docker/Dockerfile")

tools=${IMAGE_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/dowser-image-test}
node_prefix=$tools/node-$node_line
clients_prefix=$tools/clients

declare -A debian_packages=(
  [buildah]=buildah [bwrap]=bubblewrap [ip]=iproute2 [jq]=jq [mmdebstrap]=mmdebstrap
  [pgrep]=procps [setpriv]=util-linux
)

cat > order.py <<'EOF'
import graphlib
import heapq
import sys

graph: "graphlib.TopologicalSorter[str]" = graphlib.TopologicalSorter()
for line in open(sys.argv[1]):
    name, _, needs = line.partition("#")[0].partition(":")
    if name.strip():
        graph.add(name.strip(), *needs.split())
try:
    graph.prepare()
except graphlib.CycleError:
    sys.exit("cycle")
ready: list[str] = []
while graph.is_active():
    for name in graph.get_ready():
        heapq.heappush(ready, name)
    print(ready[0])
    graph.done(heapq.heappop(ready))
EOF

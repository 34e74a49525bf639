/* Lengauer and Tarjan's algorithm with path compression. Nothing recurses, since the graph may
 * come from an untrusted file. */
#include "support/base/dominators.h"

#include "support/base/containers.h"

struct node {
    uint32_t first_out, first_in; /* Heads of lists threaded through struct link. */
    uint32_t preorder_index;
    uint32_t parent, ancestor, min_node, semidominator, dominator;
    uint32_t bucket_head, bucket_next;
};

struct link {
    uint32_t next_out, next_in;
};

struct search {
    const struct edge *edges;
    struct link *links;
    struct node *nodes;
    uint32_t *order, *path;
};

static void compute_preorder(struct search *search)
{
    struct node *nodes = search->nodes;
    nodes[0].preorder_index = nodes[0].semidominator = 0;
    arrput(search->order, 0);
    for (uint32_t current = 0; current != NO_NODE;) {
        uint32_t edge = nodes[current].first_out;
        if (edge == NO_NODE) {
            current = nodes[current].parent;
            continue;
        }
        nodes[current].first_out = search->links[edge].next_out;
        uint32_t next = search->edges[edge].to;
        if (nodes[next].preorder_index != NO_NODE)
            continue;
        nodes[next].preorder_index = nodes[next].semidominator = (uint32_t)arrlenu(search->order);
        nodes[next].parent = current;
        arrput(search->order, next);
        current = next;
    }
}

/* The paper's EVAL: the node with the minimum semidominator on the forest path above `start`. */
static uint32_t find_min_semidominator(struct search *search, uint32_t start)
{
    struct node *nodes = search->nodes;
    for (uint32_t current = start;
         nodes[current].ancestor != NO_NODE && nodes[nodes[current].ancestor].ancestor != NO_NODE;
         current = nodes[current].ancestor)
        arrput(search->path, current);
    while (arrlenu(search->path)) {
        struct node *node = &nodes[arrpop(search->path)];
        const struct node *ancestor = &nodes[node->ancestor];
        if (nodes[ancestor->min_node].semidominator < nodes[node->min_node].semidominator)
            node->min_node = ancestor->min_node;
        node->ancestor = ancestor->ancestor;
    }
    return nodes[start].min_node;
}

static void find_semidominator(struct search *search, uint32_t index)
{
    struct node *nodes = search->nodes, *node = &nodes[index], *parent = &nodes[node->parent];
    for (uint32_t edge = node->first_in; edge != NO_NODE; edge = search->links[edge].next_in) {
        uint32_t semidominator =
            nodes[find_min_semidominator(search, search->edges[edge].from)].semidominator;
        if (semidominator < node->semidominator)
            node->semidominator = semidominator;
    }
    node->bucket_next = nodes[search->order[node->semidominator]].bucket_head;
    nodes[search->order[node->semidominator]].bucket_head = index;
    node->ancestor = node->parent;

    for (uint32_t current = parent->bucket_head; current != NO_NODE;
         current = nodes[current].bucket_next) {
        uint32_t lowest = find_min_semidominator(search, current);
        nodes[current].dominator =
            nodes[lowest].semidominator < nodes[current].semidominator ? lowest : node->parent;
    }
    parent->bucket_head = NO_NODE;
}

static struct dominator_node *build_tree(const struct search *search, uint32_t node_count)
{
    struct dominator_node *tree = allocate(node_count, sizeof *tree);
    for (uint32_t i = 0; i < node_count; i++)
        tree[i].parent = NO_NODE;
    size_t reachable_count = arrlenu(search->order);
    for (size_t i = 1; i < reachable_count; i++) {
        const struct node *node = &search->nodes[search->order[i]];
        bool is_final = node->dominator == search->order[node->semidominator];
        tree[search->order[i]].parent = is_final ? node->dominator : tree[node->dominator].parent;
    }
    for (size_t i = reachable_count; i-- > 1;) {
        struct dominator_node *node = &tree[search->order[i]];
        tree[node->parent].size += ++node->size;
    }
    tree[0].size++;

    uint32_t *assigned_counts = allocate(node_count, sizeof *assigned_counts);
    for (size_t i = 1; i < reachable_count; i++) {
        struct dominator_node *node = &tree[search->order[i]];
        node->first = tree[node->parent].first + 1 + assigned_counts[node->parent];
        assigned_counts[node->parent] += node->size;
    }
    free(assigned_counts);
    return tree;
}

struct dominator_node *find_dominators(uint32_t node_count, const struct edge *edges,
                                       uint32_t edge_count)
{
    struct search search = {
        .edges = edges,
        .links = allocate(edge_count, sizeof *search.links),
        .nodes = allocate(node_count, sizeof *search.nodes),
    };
    for (uint32_t i = 0; i < node_count; i++) {
        memset(&search.nodes[i], 0xff, sizeof *search.nodes); /* Every field is NO_NODE. */
        search.nodes[i].min_node = i;
    }
    for (uint32_t i = 0; i < edge_count; i++) {
        struct node *from = &search.nodes[edges[i].from], *to = &search.nodes[edges[i].to];
        search.links[i] = (struct link){from->first_out, to->first_in};
        from->first_out = to->first_in = i;
    }

    compute_preorder(&search);
    for (size_t i = arrlenu(search.order); i-- > 1;)
        find_semidominator(&search, search.order[i]);
    struct dominator_node *tree = build_tree(&search, node_count);

    free(search.links);
    free(search.nodes);
    arrfree(search.order);
    arrfree(search.path);
    return tree;
}

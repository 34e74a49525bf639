#include "tests/backend/generator/builder.h"

#include "support/base/containers.h"
#include "support/base/diagnostic.h"
#include "tests/backend/generator/random.h"
#include "tests/tools/forge.h"

/* Each block follows one of its predecessors, and so follows all its dominators. */
static uint32_t *choose_block_order(const struct function_builder *builder)
{
    uint32_t *order = nullptr, *ready = nullptr;
    bool *is_reached = allocate(arrlenu(builder->blocks), sizeof(bool));
    unsigned disorder_percent = DRAW_FROM(unsigned, 0, 20, 100);
    arrput(ready, 0);
    while (arrlenu(ready)) {
        size_t chosen = draw_below(arrlenu(ready));
        if (!draw_chance(disorder_percent))
            for (size_t i = 0; i < arrlenu(ready); i++)
                chosen = ready[i] < ready[chosen] ? i : chosen;
        uint32_t block = ready[chosen];
        arrdelswap(ready, chosen);
        arrput(order, block);
        const struct successor *successors = arrlast(builder->blocks[block]).successors;
        for (size_t i = 0; i < arrlenu(successors); i++) {
            if (!is_reached[successors[i].block])
                arrput(ready, successors[i].block);
            is_reached[successors[i].block] = true;
        }
    }
    if (arrlenu(order) != arrlenu(builder->blocks))
        bug("a generated block is unreachable");
    arrfree(ready);
    free(is_reached);
    return order;
}

static void sort_phi_operands(struct pending_instruction *phi, const uint32_t *block_numbers)
{
    uint32_t *predecessors = phi->predecessors;
    for (size_t i = 1; i < arrlenu(predecessors); i++)
        for (size_t j = i; j && block_numbers[predecessors[j]] < block_numbers[predecessors[j - 1]];
             j--) {
            uint32_t predecessor = predecessors[j];
            struct operand operand = phi->operands[j];
            predecessors[j] = predecessors[j - 1];
            phi->operands[j] = phi->operands[j - 1];
            predecessors[j - 1] = predecessor;
            phi->operands[j - 1] = operand;
        }
}

static void move_instruction(struct pending_instruction *pending, const uint32_t *block_numbers,
                             const uint32_t *value_numbers, struct body *body)
{
    sort_phi_operands(pending, block_numbers);
    for (size_t i = 0; i < arrlenu(pending->operands); i++)
        if (pending->operands[i].kind == OPERAND_VALUE)
            pending->operands[i].index = value_numbers[pending->operands[i].index];
    add_instruction(body, pending->descriptor, pending->immediate, pending->operands,
                    arrlenu(pending->operands));
    for (size_t i = 0; i < arrlenu(pending->successors); i++) {
        add_successor(body, block_numbers[pending->successors[i].block]);
        arrlast(body->successors).weight = pending->successors[i].weight;
    }
    arrfree(pending->operands);
    arrfree(pending->successors);
    arrfree(pending->predecessors);
}

void finish_function(struct function_builder *builder, struct function *function)
{
    uint32_t *order = choose_block_order(builder), value_count = 0;
    uint32_t *block_numbers = allocate(arrlenu(order), sizeof(uint32_t));
    uint32_t *value_numbers = allocate(arrlenu(builder->is_used) + 1, sizeof(uint32_t));
    for (; value_count < builder->parameter_count; value_count++)
        value_numbers[value_count] = value_count;
    for (uint32_t i = 0; i < arrlenu(order); i++) {
        const struct pending_instruction *block = builder->blocks[order[i]];
        block_numbers[order[i]] = i;
        for (size_t j = 0; j < arrlenu(block); j++)
            if (get_result_type(&(struct instruction){.descriptor = block[j].descriptor}).scalar)
                value_numbers[block[j].value] = value_count++;
    }
    for (size_t i = 0; i < arrlenu(order); i++) {
        struct pending_instruction *block = builder->blocks[order[i]];
        for (size_t j = 0; j < arrlenu(block); j++)
            move_instruction(&block[j], block_numbers, value_numbers, &function->body);
        arrfree(block);
    }
    for (size_t i = 0; i < arrlenu(builder->labels); i++)
        arrput(function->body.labels, block_numbers[builder->labels[i]]);
    function->label_count = (uint32_t)arrlenu(builder->labels);

    arrfree(order);
    free(block_numbers);
    free(value_numbers);
    arrfree(builder->blocks);
    arrfree(builder->labels);
    arrfree(builder->is_used);
}

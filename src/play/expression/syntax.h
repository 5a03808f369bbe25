/* Syntax trees: what parse.c makes and compile.c turns into code. */
#ifndef SN_PLAY_EXPRESSION_SYNTAX_H
#define SN_PLAY_EXPRESSION_SYNTAX_H

#include "play/expression/program.h"

typedef struct sn_term {
    sn_opcode op;
    sn_type type;
    const struct sn_term *operands[3]; /* NULL past the last */
    double constant;
    uint16_t variable;
    const char *at; /* where it starts in the text */
} sn_term;

typedef struct sn_parser {
    sn_scope *scope;
    const char *text, *cursor;
    sn_term *terms; /* room for sn_term_limit */
    uint32_t term_count;
    uint32_t depth;
    sn_error *error;
} sn_parser;

/* No character makes more than two terms. */
static inline size_t sn_term_limit(size_t length) { return 2 * length + 1; }

/* Parses one expression, with its constants folded, and stops at a comma or the end. Gives NULL on failure. */
const sn_term *sn_parse_expression(sn_parser *parser);

#endif

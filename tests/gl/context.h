/* A group's setup and teardown: a context that Mesa holds to ES 3.0. */
#ifndef TEST_GL_CONTEXT_H
#define TEST_GL_CONTEXT_H

int open_context(void **state);
int close_context(void **state);

#endif

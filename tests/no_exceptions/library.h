// Each of these calls something that throws.
struct Validator {
    virtual int validate(int) = 0;
};

void call_pointer(int (*validate)(int));
void call_virtual(Validator &validator);
int call_last(int (*validate)(int));
void call_qsort(int (*compare)(const void *, const void *));
void call_variadic(int (*validate)(int, ...));
void call_by_name();
void call_forwarder(int (*validate)(int));
int reject(int);

// Virtual base classes under gdb. The word after each virtual table pointer is not zero.
struct Base {
    int base_value = 11;
};
struct Left : virtual Base {
    int left_value = 22;
};
class Right : public virtual Base
{
  public:
    int right_value = 33;
};
struct Diamond : Left, Right {
    int diamond_value = 44;
};

// In Outer, Base precedes Implementation, so its offset from there is negative.
struct Interface {
    virtual void first()
    {
    }
    virtual void second()
    {
    }
    virtual void third()
    {
    }
    virtual void fourth()
    {
    }
    virtual void fifth()
    {
    }
    virtual void sixth()
    {
    }
};
struct Implementation : virtual Interface, virtual Base {
    int implementation_value = 55;
};
struct Outer : virtual Base, virtual Implementation {
    int outer_value = 66;
};

[[gnu::noinline]] int add_values(Diamond *diamond, Right *right, Implementation *implementation)
{
    return diamond->base_value + right->base_value + implementation->base_value; /* adds */
}

int main()
{
    Diamond diamond;
    Outer outer;
    return add_values(&diamond, &diamond, &outer) != 33;
}

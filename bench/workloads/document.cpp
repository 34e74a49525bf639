// Parses standard input with TinyXML-2, counts its words in a map and prints it, several times.
#include <cstdio>
#include <map>
#include <string>

#include <tinyxml2.h>

struct Counter : tinyxml2::XMLVisitor {
    std::map<std::string, int> counts;

    bool VisitEnter(const tinyxml2::XMLElement &element,
                    const tinyxml2::XMLAttribute *first) override
    {
        for (auto *attribute = first; attribute; attribute = attribute->Next())
            counts[std::string(element.Name()) + '.' + attribute->Value()]++;
        return true;
    }
};

int main()
{
    static char text[32 << 20];
    size_t size = std::fread(text, 1, sizeof text, stdin);
    for (int round = 0; round < 2; round++) {
        tinyxml2::XMLDocument document;
        document.Parse(text, size);
        Counter counter;
        document.Accept(&counter);
        tinyxml2::XMLPrinter printer;
        document.Print(&printer);
        std::printf("%zu %d\n", counter.counts.size(), printer.CStrSize());
    }
}

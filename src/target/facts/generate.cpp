// Writes the .def files in this folder from LLVM's AMDGPU back end. Run it with `make facts`.
//
// LLVM installs no AMDGPU headers, so the numbering of its private enums (operand names, operand
// types, encoding flags) is learned from witnesses: opcodes whose shape we know.

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/TargetParser.h"

#include <fstream>
#include <map>
#include <set>

// Exported by LLVM's static libraries.
namespace llvm {
class SIInstrInfo : public TargetInstrInfo {
  public:
    int pseudoToMCOpcode(int) const;
};
namespace AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t, int16_t);
int getVOPe32(uint16_t), getVOPe64(uint16_t), getGlobalVaddrOp(uint16_t);
int getFlatScratchInstSVfromSS(uint16_t), getFlatScratchInstSSfromSV(uint16_t);
int getFlatScratchInstSVfromSVS(uint16_t), getMFMAEarlyClobberOp(uint16_t);
int getAddr64Inst(uint16_t), getCommuteRev(uint16_t), getCommuteOrig(uint16_t);
namespace IsaInfo {
unsigned getWavefrontSize(const MCSubtargetInfo *), getMaxWavesPerEU(const MCSubtargetInfo *);
unsigned getTotalNumVGPRs(const MCSubtargetInfo *);
unsigned getAddressableNumSGPRs(const MCSubtargetInfo *);
unsigned getAddressableNumArchVGPRs(const MCSubtargetInfo *);
unsigned getVGPRAllocGranule(const MCSubtargetInfo *, unsigned, std::optional<bool>);
} // namespace IsaInfo
} // namespace AMDGPU
} // namespace llvm

using namespace llvm;
using std::string;

namespace {

struct Witness {
    const char *ours, *opcode;
    int index;
};

const Witness operandNames[] = {
#define OPERAND_NAME(id, name, opcode, index) {#id, #opcode, index},
#include "../operand_names.def"
};

const Witness operandTypes[] = {
    {"ANY, TYPE_NONE", "COPY", 1},
    {"IMMEDIATE, TYPE_NONE", "V_ADD_U32_e64", 3},
    {"IMMEDIATE, TYPE_NONE", "V_ADD_F32_e64", 1},
    {"IMMEDIATE, TYPE_NONE", "G_ASSERT_SEXT", 2},
    {"IMMEDIATE, TYPE_I32", "S_BARRIER_INIT_IMM", 0},
    {"REGISTER, TYPE_NONE", "S_MOV_B32", 0},
    {"REGISTER, TYPE_NONE", "V_CMP_U_F32_sdwa", 0},
    {"BLOCK, TYPE_NONE", "S_BRANCH", 0},
    {"LITERAL, TYPE_I16", "V_XOR_B16_t16_e64", 4},
    {"LITERAL, TYPE_I32", "S_MOV_B32", 1},
    {"LITERAL, TYPE_I64", "S_MOV_B64", 1},
    {"LITERAL, TYPE_F16", "S_ADD_F16", 1},
    {"LITERAL, TYPE_BF16", "V_COS_BF16_e32", 1},
    {"LITERAL, TYPE_F32", "V_TRUNC_F32_e64", 2},
    {"LITERAL, TYPE_F64", "V_ADD_F64_e64", 2},
    {"LITERAL, TYPE_V2I16", "V_PK_SUB_U16", 4},
    {"LITERAL, TYPE_V2F16", "V_PK_MUL_F16", 4},
    {"LITERAL, TYPE_V2F16_SPLAT", "V_PK_FMAC_F16_e32", 1},
    {"LITERAL, TYPE_V2F16_NO_INLINE", "V_CVT_PK_FP8_F16_gfx1250_e64", 2},
    {"LITERAL, TYPE_V2BF16", "V_PK_MUL_BF16", 4},
    {"LITERAL, TYPE_V2I32", "V_PK_MOV_B32", 4},
    {"LITERAL, TYPE_V2F32", "V_PK_MUL_F32", 4},
    {"INLINE, TYPE_I16", "V_ADD_I16_e64_dpp", 3},
    {"INLINE, TYPE_I32", "V_XOR_B32_sdwa", 4},
    {"INLINE, TYPE_I32", "V_MFMA_I32_4X4X4I8_e64", 3},
    {"INLINE, TYPE_I64", "S_CBRANCH_G_FORK", 0},
    {"INLINE, TYPE_I64", "AV_MOV_B64_IMM_PSEUDO", 1},
    {"INLINE, TYPE_F16", "V_CMP_LT_F16_sdwa", 4},
    {"INLINE, TYPE_BF16", "V_FMA_MIX_F32_BF16", 2},
    {"INLINE, TYPE_F32", "V_ADD_F32_e64_dpp", 5},
    {"INLINE, TYPE_F32", "V_MFMA_F32_16X16X128_F8F6F4_f4_f4_e64", 3},
    {"INLINE, TYPE_F64", "V_ADD_F64_e64_dpp", 5},
    {"INLINE, TYPE_F64", "V_MFMA_F64_4X4X4F64_e64", 3},
    {"INLINE, TYPE_V2F16", "V_PK_FMAC_F16_e64_dpp", 5},
    {"INLINE, TYPE_V2BF16", "V_DOT2_F32_BF16_dpp", 5},
    {"KIMM, TYPE_F16", "V_FMAAK_F16", 3},
    {"KIMM, TYPE_F32", "S_FMAAK_F32", 3},
    {"KIMM, TYPE_F64", "V_FMAAK_F64", 3},
};

// Here the index is a bit of TSFlags, which the witness must have set.
const Witness encodingFlags[] = {
    {"SALU", "S_MOV_B32", 0},
    {"VALU", "V_MOV_B32_e32", 1},
    {"SOP1", "S_MOV_B32", 2},
    {"SOP2", "S_ADD_I32", 3},
    {"SOPC", "S_CMP_LG_U32", 4},
    {"SOPK", "S_ADDK_I32", 5},
    {"SOPP", "S_BARRIER", 6},
    {"VOP1", "V_MOV_B32_e32", 7},
    {"VOP2", "V_ADD_U32_e32", 8},
    {"VOPC", "V_CMP_EQ_U32_e32", 9},
    {"VOP3", "V_ADD_U32_e64", 10},
    {"VOP3P", "V_PK_ADD_F16", 12},
    {"SDWA", "V_MOV_B32_sdwa", 14},
    {"DPP", "V_MOV_B32_dpp", 15},
    {"MUBUF", "BUFFER_LOAD_DWORD_OFFEN", 17},
    {"MTBUF", "TBUFFER_LOAD_FORMAT_X_IDXEN", 18},
    {"SMEM", "S_LOAD_DWORD_IMM", 19},
    {"IMAGE", "IMAGE_LOAD_V1_V1", 20},
    {"IMAGE", "IMAGE_LOAD_V1_V1_gfx12", 21},
    {"IMAGE", "IMAGE_SAMPLE_V1_V1_gfx12", 22},
    {"EXPORT", "EXP", 23},
    {"FLAT", "FLAT_LOAD_DWORD", 24},
    {"DS", "DS_ADD_F32", 25},
    {"SPILL", "SI_SPILL_S32_SAVE", 26},
    {"OP_SEL", "V_ADD_F16_t16_e64", 42},
    {"FP_CLAMP", "V_ADD_F32_e64", 45},
    {"INT_CLAMP", "V_ADDC_U32_e64", 46},
    {"CLAMP_LO", "V_ADD_F32_e64", 47},
    {"CLAMP_HI", "V_PK_ADD_F16", 48},
    {"PACKED", "V_PK_ADD_F16", 49},
    {"GLOBAL", "GLOBAL_LOAD_DWORD", 51},
    {"MAI", "V_ACCVGPR_READ_B32_e64", 54},
    {"DOT", "V_DOT2_F32_F16", 55},
    {"SCRATCH", "SCRATCH_LOAD_DWORD", 56},
    {"ATOMIC", "GLOBAL_ATOMIC_ADD", 57},
    {"ATOMIC", "GLOBAL_ATOMIC_ADD_RTN", 58},
    {"WMMA", "V_WMMA_F32_16X16X16_F16_w32_twoaddr", 59},
    {"WMMA", "V_SWMMAC_F32_16X16X32_BF8_BF8_w64_twoaddr", 63},
};

const std::pair<const char *, unsigned> genericFlags[] = {
    {"TERMINATOR", MCID::Terminator},
    {"BRANCH", MCID::Branch},
    {"BARRIER", MCID::Barrier},
    {"RETURN", MCID::Return},
    {"CALL", MCID::Call},
    {"LOADS", MCID::MayLoad},
    {"STORES", MCID::MayStore},
    {"SIDE_EFFECTS", MCID::UnmodeledSideEffects},
    {"VARIADIC", MCID::Variadic},
    {"COMMUTABLE", MCID::Commutable},
    {"MOVE_IMMEDIATE", MCID::MoveImm},
    {"COMPARE", MCID::Compare},
    {"CONVERGENT", MCID::Convergent},
    {"META", MCID::Meta},
    {"FP_EXCEPTION", MCID::MayRaiseFPException},
    {"GENERIC", MCID::PreISelOpcode},
};

// Where each register file starts, in dwords. It must agree with target/reg.h.
const std::map<string, unsigned> fileStart = {
    {"SGPR", 0}, {"TTMP", 112}, {"VGPR", 256}, {"AGPR", 1280}};
constexpr unsigned firstSpecialDword = 128, dwordCount = 1536;

struct Span { // in 16-bit parts
    unsigned first, parts;
};

string folder;
const TargetInstrInfo *opcodes;
const TargetRegisterInfo *regs;
std::map<string, unsigned> opcodeByName;
std::map<unsigned, Span> spans;
std::vector<const TargetSubtargetInfo *> modes; // one subtarget for each set of operand classes
std::vector<std::vector<bool>> families;        // which opcodes a family of GPUs can encode

std::ofstream create(const string &name)
{
    std::ofstream out(folder + "/" + name + ".def");
    out << "/* Generated by generate.cpp from LLVM " LLVM_VERSION_STRING ". Do not edit. */\n";
    return out;
}

string identifier(StringRef name)
{
    string result = name.upper();
    std::replace(result.begin(), result.end(), '-', '_');
    return result;
}

template <class T> unsigned intern(std::vector<T> &pool, const T &value)
{
    auto found = std::find(pool.begin(), pool.end(), value);
    if (found != pool.end())
        return found - pool.begin();
    pool.push_back(value);
    return pool.size() - 1;
}

const TargetSubtargetInfo *subtarget(StringRef cpu, StringRef features)
{
    static LLVMContext context;
    static Module module("facts", context);
    static Function *function = Function::Create(FunctionType::get(Type::getVoidTy(context), false),
                                                 Function::ExternalLinkage, "f", module);
    Triple triple("amdgcn--");
    string error;
    return TargetRegistry::lookupTarget(triple, error)
        ->createTargetMachine(triple, cpu, features, TargetOptions(), std::nullopt)
        ->getSubtargetImpl(*function);
}

// Registers

void placeSpecial(unsigned root, unsigned &nextDword, std::ofstream &out)
{
    unsigned bits = 32;
    for (const TargetRegisterClass *rc : regs->regclasses())
        if (rc->contains(root))
            bits = std::max<unsigned>(bits, regs->getRegSizeInBits(*rc));
    auto place = [&](unsigned reg, const string &name, Span span) {
        if (reg)
            spans[reg] = span;
        if (span.parts > 1)
            out << formatv("SPECIAL({0}, \"{1}\", {2}, {3}, {4:d})\n", identifier(name),
                           StringRef(name).lower(), span.first / 2, span.parts / 2,
                           int(regs->isConstantPhysReg(reg ? reg : root)))
                       .str();
    };
    unsigned first = 2 * nextDword, halves = 0;
    place(root, regs->getName(root), {first, bits / 16});
    for (MCSubRegIndexIterator sub(root, regs); sub.isValid(); ++sub) {
        unsigned size = regs->getSubRegIdxSize(sub.getSubRegIndex());
        halves += size == 32;
        place(sub.getSubReg(), regs->getName(sub.getSubReg()),
              {first + regs->getSubRegIdxOffset(sub.getSubRegIndex()) / 16, size / 16});
    }
    if (bits == 64 && halves == 1) // LLVM 21 and older name the high half of an aperture
        place(0, string(regs->getName(root)) + "_HI", {first + 2, 2});
    nextDword += bits / 32;
}

void writeRegisters()
{
    auto out = create("specials");
    Regex numbered("^(SGPR|TTMP|VGPR|AGPR)([0-9]+)(_LO16|_HI16)?"), encoded("_(ci|vi|gfx)");
    unsigned nextDword = firstSpecialDword;
    for (unsigned reg = 1; reg < regs->getNumRegs(); reg++) {
        SmallVector<StringRef> match;
        if (encoded.match(regs->getName(reg)))
            continue;
        if (numbered.match(regs->getName(reg), &match)) {
            unsigned dword = fileStart.at(match[1].str()) + std::stoi(match[2].str());
            spans[reg] = {2 * dword + (match[3] == "_HI16"),
                          unsigned(range_size(regs->regunits(reg)))};
        } else if (regs->superregs(reg).empty()) {
            placeSpecial(reg, nextDword, out);
        }
    }
}

string words(const std::vector<bool> &bits)
{
    string text;
    for (size_t word = 0; word * 64 < bits.size(); word++) {
        uint64_t value = 0;
        for (size_t bit = word * 64; bit < std::min(bits.size(), word * 64 + 64); bit++)
            value |= uint64_t(bits[bit]) << bit % 64;
        if (value)
            text += formatv(", [{0}] = {1:x}", word, value);
    }
    return text.empty() ? ", 0" : text;
}

void writeMasks()
{
    auto out = create("masks");
    for (auto [name, mask] : zip(regs->getRegMaskNames(), regs->getRegMasks())) {
        std::vector<bool> kept(dwordCount);
        for (auto [reg, span] : spans)
            if (span.parts == 2 && mask[reg / 32] >> reg % 32 & 1)
                kept[span.first / 2] = true;
        out << "MASK(\"" << StringRef(name).lower() << '"' << words(kept) << ")\n";
    }
}

// Some runs have only a spelled-out name, such as sub1_lo16_sub1_hi16_sub2_lo16. Others have both.
void writeSubregs()
{
    std::map<std::pair<unsigned, unsigned>, unsigned> shortest;
    auto name = [](unsigned index) { return StringRef(regs->getSubRegIndexName(index)); };
    for (unsigned index = 1; index < regs->getNumSubRegIndices(); index++) {
        unsigned &best =
            shortest[{regs->getSubRegIdxOffset(index) / 16, regs->getSubRegIdxSize(index) / 16}];
        if (!best || name(index).size() < name(best).size())
            best = index;
    }
    auto out = create("subregs");
    for (auto [run, index] : shortest)
        out << formatv("SUBREG({0}, {1}, {2}, {3})\n", name(index), index, run.first, run.second)
                   .str();
}

// Members are written as runs of first parts: first, last and stride.
unsigned writeMembers(const TargetRegisterClass &rc, std::ofstream &out)
{
    std::set<unsigned> sorted;
    for (unsigned reg : rc)
        if (spans.count(reg))
            sorted.insert(spans[reg].first);
    std::vector<unsigned> starts(sorted.begin(), sorted.end());
    unsigned runs = 0;
    for (size_t i = 0, last; i < starts.size(); i = last + 1, runs++) {
        unsigned stride = i + 1 < starts.size() ? starts[i + 1] - starts[i] : 1;
        for (last = i; last + 1 < starts.size() && starts[last + 1] - starts[last] == stride;)
            last++;
        out << formatv("{{{0},{1},{2}},", starts[i], starts[last], stride).str();
    }
    out << "\n";
    return runs;
}

void writeClasses()
{
    auto out = create("classes"), members = create("members"), subclasses = create("subclasses");
    unsigned firstRun = 0;
    for (const TargetRegisterClass *rc : regs->regclasses()) {
        StringRef name = regs->getRegClassName(rc);
        unsigned runs = writeMembers(*rc, members);
        unsigned banks = (rc->TSFlags >> 4 & 1) | (rc->TSFlags >> 1 & 6);
        out << formatv("CLASS({0}, {1}, {2}, {3}, {4}, {5}, {6})\n", name.lower(),
                       regs->getRegSizeInBits(*rc).getFixedValue(), banks,
                       int((rc->TSFlags & 3) == 2), int(rc->isAllocatable()), firstRun, runs)
                   .str();
        firstRun += runs;
        std::vector<bool> within = {false}; // our ids start at 1
        for (const TargetRegisterClass *other : regs->regclasses())
            within.push_back(rc->hasSubClassEq(other));
        subclasses << "{" << words(within).substr(2) << "},\n";
    }
}

// GPUs

string describeWaveSize(StringRef cpu, StringRef feature)
{
    using namespace AMDGPU::IsaInfo;
    const TargetSubtargetInfo *gpu = subtarget(cpu, feature);
    auto sameMode = [&](const TargetSubtargetInfo *other) {
        return other->getHwMode(MCSubtargetInfo::HwMode_RegInfo) ==
               gpu->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
    };
    if (none_of(modes, sameMode))
        modes.push_back(gpu);
    return formatv("{{{0}, {1}, {2}, {3}}", find_if(modes, sameMode) - modes.begin(),
                   getTotalNumVGPRs(gpu), getVGPRAllocGranule(gpu, 0, std::nullopt),
                   getAddressableNumArchVGPRs(gpu));
}

void writeGpus(const TargetSubtargetInfo &any)
{
    using namespace AMDGPU::IsaInfo;
    auto out = create("gpus"), features = create("features");
    for (const SubtargetFeatureKV &feature : any.getAllProcessorFeatures())
        if (StringRef(feature.Key) != "DumpCode")
            features
                << formatv("FEATURE({0}, \"{1}\")\n", identifier(feature.Key), feature.Key).str();
    for (const SubtargetSubTypeKV &cpu : any.getAllProcessorDescriptions()) {
        const TargetSubtargetInfo *gpu = subtarget(cpu.Key, "");
        std::vector<bool> has, encodes;
        for (const SubtargetFeatureKV &feature : any.getAllProcessorFeatures())
            if (StringRef(feature.Key) != "DumpCode")
                has.push_back(gpu->hasFeature(feature.Value));
        auto *info = static_cast<const SIInstrInfo *>(gpu->getInstrInfo());
        for (unsigned opcode = 0; opcode < opcodes->getNumOpcodes(); opcode++)
            encodes.push_back(info->pseudoToMCOpcode(opcode) != -1);
        unsigned generation = AMDGPU::getIsaVersion(cpu.Key).Major;
        string wave64 = describeWaveSize(cpu.Key, gpu->checkFeatures("+gfx1250-insts")
                                                      ? ""
                                                      : "-wavefrontsize32,+wavefrontsize64");
        string wave32 = generation < 10 ? wave64 : describeWaveSize(cpu.Key, "+wavefrontsize32");
        out << formatv("{{\"{0}\", {1}, {2}, {3}, {4}, {5}, {{{6}, {7}}, {{{8}}},\n", cpu.Key,
                       generation, intern(families, encodes), getWavefrontSize(gpu),
                       getMaxWavesPerEU(gpu), getAddressableNumSGPRs(gpu), wave32, wave64,
                       words(has).substr(2))
                   .str();
    }
}

// Opcodes

const MCInstrDesc &describe(const Witness &witness)
{
    if (!opcodeByName.count(witness.opcode))
        reportFatalUsageError(Twine("this LLVM lacks the witness ") + witness.opcode);
    return opcodes->get(opcodeByName[witness.opcode]);
}

string operandRow(const MCInstrDesc &desc, unsigned index)
{
    const MCOperandInfo &operand = desc.operands()[index];
    string name = "NONE", type, classes;
    for (const Witness &witness : operandNames)
        if (AMDGPU::getOperandIdxName(describe(witness).Opcode, witness.index) ==
            AMDGPU::getOperandIdxName(desc.Opcode, index))
            name = witness.ours;
    for (const Witness &witness : operandTypes)
        if (describe(witness).operands()[witness.index].OperandType == operand.OperandType)
            type = witness.ours;
    if (operand.isGenericType())
        type = "ANY, TYPE_NONE";
    if (type.empty())
        reportFatalUsageError("no witness for an operand type of " + opcodes->getName(desc.Opcode));
    for (const TargetSubtargetInfo *mode : modes)
        classes += formatv("{0},", mode->getInstrInfo()->getOpRegClassID(operand) + 1);
    return formatv("{{OPND_{0}, TAKES_{1}, {2}, {3}, {4}, {{{5}}},\n", name, type,
                   desc.getOperandConstraint(index, MCOI::TIED_TO),
                   int(desc.getOperandConstraint(index, MCOI::EARLY_CLOBBER) != -1),
                   operand.isGenericType() ? operand.getGenericTypeIndex() + 1 : 0, classes);
}

string flagsRow(const MCInstrDesc &desc)
{
    string flags = "0";
    for (auto [name, bit] : genericFlags)
        if (desc.Flags >> bit & 1)
            flags += string("|IS_") + name;
    for (const Witness &witness : encodingFlags) {
        if (!(describe(witness).TSFlags >> witness.index & 1))
            reportFatalUsageError(Twine("the flag ") + witness.ours + " has moved");
        if (desc.TSFlags >> witness.index & 1)
            flags += string("|IS_") + witness.ours;
    }
    return flags + ",\n";
}

string implicitRow(const MCInstrDesc &desc)
{
    string row = formatv("{{{0}, {1}, {{", desc.NumImplicitDefs, desc.NumImplicitUses);
    for (MCPhysReg reg : concat<const MCPhysReg>(desc.implicit_defs(), desc.implicit_uses()))
        row += "REG_" + identifier(regs->getName(reg)) + ",";
    return row + "0}},\n";
}

void writeRows(const string &name, const std::vector<string> &rows)
{
    auto out = create(name);
    for (const string &row : rows)
        out << row;
}

void writeOpcodes()
{
    auto pseudos = create("opcodes"), encoded = create("encoded");
    std::vector<string> shapes, operands, flags, implicits;
    for (const auto &[name, opcode] : opcodeByName) {
        const MCInstrDesc &desc = opcodes->get(opcode);
        // Images, dual issue and DPP8 have no pseudo, so MIR holds their encoded opcodes.
        bool inMir = StringRef(name).starts_with("IMAGE_") ||
                     StringRef(name).starts_with("V_DUAL_") ||
                     StringRef(name).starts_with("V_MOV_B32_dpp8_");
        if (!desc.isPseudo() && !inMir)
            continue;
        string shape =
            formatv("{{{0},{1},{2},{3},{{", intern(flags, flagsRow(desc)),
                    intern(implicits, implicitRow(desc)), desc.NumDefs, desc.NumOperands);
        for (unsigned index = 0; index < desc.NumOperands; index++)
            shape += std::to_string(intern(operands, operandRow(desc, index))) + ",";
        uint32_t encodedBy = 0;
        for (size_t family = 0; family < families.size(); family++)
            encodedBy |= uint32_t(families[family][opcode]) << family;
        (desc.isPseudo() ? pseudos : encoded)
            << formatv("OP({0},{1},{2:x})\n", name, intern(shapes, shape + "0}},\n"), encodedBy)
                   .str();
    }
    writeRows("shapes", shapes);
    writeRows("operands", operands);
    writeRows("flags", flags);
    writeRows("implicits", implicits);
}

void writeRelations()
{
    auto out = create("relations");
    const std::pair<const char *, int (*)(uint16_t)> relations[] = {
        {"E32", AMDGPU::getVOPe32},
        {"E64", AMDGPU::getVOPe64},
        {"GLOBAL_VADDR", AMDGPU::getGlobalVaddrOp},
        {"SCRATCH_VADDR", AMDGPU::getFlatScratchInstSVfromSS},
        {"SCRATCH_SADDR", AMDGPU::getFlatScratchInstSSfromSV},
        {"SCRATCH_SV", AMDGPU::getFlatScratchInstSVfromSVS},
        {"UNTIED_MFMA", AMDGPU::getMFMAEarlyClobberOp},
        {"ADDR64", AMDGPU::getAddr64Inst},
        {"COMMUTED",
         [](uint16_t opcode) {
             return AMDGPU::getCommuteRev(opcode) != -1 ? AMDGPU::getCommuteRev(opcode)
                                                        : AMDGPU::getCommuteOrig(opcode);
         }},
    };
    for (const auto &[name, opcode] : opcodeByName)
        for (auto [relation, find] : relations) {
            int other = opcodes->get(opcode).isPseudo() ? find(opcode) : -1;
            if (other > 0 && other != UINT16_MAX && unsigned(other) != opcode &&
                opcodes->get(other).isPseudo())
                out << formatv("FORM({0},{1},{2})\n", name, relation, opcodes->getName(other))
                           .str();
        }
}

} // namespace

int main(int argc, char **argv)
{
    if (argc != 2)
        reportFatalUsageError("usage: generate FOLDER");
    folder = argv[1];
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    const TargetSubtargetInfo *any = subtarget("gfx900", "");
    opcodes = any->getInstrInfo();
    regs = any->getRegisterInfo();
    for (unsigned opcode = 0; opcode < opcodes->getNumOpcodes(); opcode++)
        opcodeByName[opcodes->getName(opcode).str()] = opcode;
    opcodeByName["PRED_COPY"] = opcodeByName["COPY"]; // proposed in D150390, never released

    writeRegisters();
    writeMasks();
    writeSubregs();
    writeClasses();
    writeGpus(*any);
    writeOpcodes();
    writeRelations();
    create("version") << "#define FACTS_LLVM_VERSION \"" LLVM_VERSION_STRING "\"\n"
                      << "#define FACTS_MODE_COUNT " << modes.size() << "\n";
}

#include "rigs.h"

#include <stdio.h>

enum { MOST_NODES = 96, NAME_SIZE = 48 };

/* Each line of joints is a list of "<code><name>," where '%' stands for the side. */
typedef struct rig_style {
    const char *sides[2];
    const char *trunk, *leg, *arm;
    const char *hangers; /* the codes of the joints that the legs and the arms hang from */
} rig_style;

static const rig_style styles[RIG_FAMILY_COUNT] = {
    {{"Left", "Right"},
     "Hmixamorig:Hips,1mixamorig:Spine,3mixamorig:Spine1,Cmixamorig:Spine2,Nmixamorig:Neck,Kmixamorig:Head,"
     "Tmixamorig:HeadTop_End,",
     "umixamorig:%UpLeg,kmixamorig:%Leg,fmixamorig:%Foot,bmixamorig:%ToeBase,emixamorig:%Toe_End,",
     "smixamorig:%Shoulder,amixamorig:%Arm,lmixamorig:%ForeArm,hmixamorig:%Hand,xmixamorig:%HandIndex1,"
     "ymixamorig:%HandIndex2,zmixamorig:%HandIndex3,qmixamorig:%HandIndex4,",
     "HC"},
    {{"Left", "Right"},
     "HHips,pLowerBack,2Spine,CSpine1,NNeck,MNeck1,KHead,THead_end,",
     "p%HipJoint,u%UpLeg,k%Leg,f%Foot,b%ToeBase,e%ToeBase_end,",
     "s%Shoulder,a%Arm,l%ForeArm,h%Hand,m%FingerBase,q%HandIndex1,",
     "HC"},
    {{"Left", "Right"},
     "HHips,CChest,NNeck,KHead,",
     "u%Hip,k%Knee,f%Ankle,e%Ankle_end,",
     "s%Collar,a%Shoulder,l%Elbow,h%Wrist,",
     "HC"},
    {{"l", "r"},
     "Rroot,Hpelvis,1spine_01,2spine_02,3spine_03,4spine_04,Cspine_05,Nneck_01,Mneck_02,Khead,",
     "uthigh_%,kcalf_%,ffoot_%,bball_%,",
     "sclavicle_%,aupperarm_%,llowerarm_%,wlowerarm_twist_01_%,hhand_%,mindex_metacarpal_%,xindex_01_%,yindex_02_%,"
     "zindex_03_%,",
     "HC"},
    {{"Left", "Right"},
     "HHips,1Spine,3Chest,CUpperChest,NNeck,KHead,",
     "u%UpperLeg,k%LowerLeg,f%Foot,b%Toes,",
     "s%Shoulder,a%UpperArm,l%LowerArm,h%Hand,x% Index Proximal,y% Index Intermediate,z% Index Distal,",
     "HC"},
    {{"L", "R"},
     "RRoot,HJ_Bip_C_Hips,1J_Bip_C_Spine,3J_Bip_C_Chest,CJ_Bip_C_UpperChest,NJ_Bip_C_Neck,KJ_Bip_C_Head,",
     "uJ_Bip_%_UpperLeg,kJ_Bip_%_LowerLeg,fJ_Bip_%_Foot,bJ_Bip_%_ToeBase,",
     "sJ_Bip_%_Shoulder,aJ_Bip_%_UpperArm,lJ_Bip_%_LowerArm,hJ_Bip_%_Hand,xJ_Bip_%_Index1,yJ_Bip_%_Index2,"
     "zJ_Bip_%_Index3,",
     "HC"},
    {{"L", "R"},
     "Hspine,1spine.001,3spine.002,Cspine.003,Nspine.004,Mspine.005,Kspine.006,Tface,",
     "uthigh.%,kshin.%,ffoot.%,btoe.%,",
     "sshoulder.%,aupper_arm.%,lforearm.%,hhand.%,mpalm.01.%,xf_index.01.%,yf_index.02.%,zf_index.03.%,",
     "HC"},
    {{"L", "R"},
     "Rroot,HDEF-spine,1DEF-spine.001,3DEF-spine.002,CDEF-spine.003,NDEF-spine.004,MDEF-spine.005,KDEF-spine.006,",
     "uDEF-thigh.%,tDEF-thigh.%.001,kDEF-shin.%,vDEF-shin.%.001,fDEF-foot.%,bDEF-toe.%,",
     "sDEF-shoulder.%,aDEF-upper_arm.%,oDEF-upper_arm.%.001,lDEF-forearm.%,wDEF-forearm.%.001,hDEF-hand.%,",
     "RR"},
    {{"L", "R"},
     "pBip01,HBip01 Pelvis,1Bip01 Spine,3Bip01 Spine1,CBip01 Spine2,NBip01 Neck,KBip01 Head,TBip01 HeadNub,",
     "uBip01 % Thigh,kBip01 % Calf,fBip01 % Foot,bBip01 % Toe0,eBip01 % Toe0Nub,",
     "sBip01 % Clavicle,aBip01 % UpperArm,lBip01 % Forearm,hBip01 % Hand,xBip01 % Finger1,yBip01 % Finger11,"
     "zBip01 % Finger12,iBip01 % Finger0,jBip01 % Finger01,",
     "1N"},
    {{"l", "r"},
     "Rroot,Hhips,1spine,Cchest,Khead,",
     "uupperleg.%,klowerleg.%,ffoot.%,btoes.%,",
     "aupperarm.%,llowerarm.%,hwrist.%,mhand.%,qhandslot.%,",
     "HC"},
    {{"", ""}, "R,H,2,C,N,K,", "u,k,f,b,", "s,a,l,h,q,", "HC"},
};

typedef struct rig_joint {
    char code;
    int role;
    sn_vec3 at; /* on the left, in a T-pose */
} rig_joint;

static const rig_joint joints[] = {
    {'R', SN_NONE, {0, 0, 0}},
    {'p', SN_NONE, {0, 1, 0}},
    {'H', SN_ROLE_HIPS, {0, 1, 0}},
    {'1', SN_NONE, {0, 1.07F, 0}},
    {'2', SN_NONE, {0, 1.14F, 0}},
    {'3', SN_NONE, {0, 1.21F, 0}},
    {'4', SN_NONE, {0, 1.28F, 0}},
    {'C', SN_ROLE_CHEST, {0, 1.35F, 0}},
    {'N', SN_NONE, {0, 1.52F, 0}},
    {'M', SN_NONE, {0, 1.56F, 0}},
    {'K', SN_ROLE_HEAD, {0, 1.6F, 0}},
    {'T', SN_NONE, {0, 1.8F, 0}},
    {'u', SN_ROLE_UPPER_LEG, {0.1F, 0.95F, 0}},
    {'t', SN_NONE, {0.1F, 0.725F, 0}},
    {'k', SN_ROLE_LOWER_LEG, {0.1F, 0.5F, 0}},
    {'v', SN_NONE, {0.1F, 0.3F, 0}},
    {'f', SN_ROLE_FOOT, {0.1F, 0.1F, 0}},
    {'b', SN_ROLE_TOES, {0.1F, 0.02F, 0.13F}},
    {'e', SN_NONE, {0.1F, 0.02F, 0.2F}},
    {'s', SN_ROLE_SHOULDER, {0.04F, 1.47F, 0}},
    {'a', SN_ROLE_UPPER_ARM, {0.18F, 1.47F, 0}},
    {'o', SN_NONE, {0.32F, 1.47F, 0}},
    {'l', SN_ROLE_LOWER_ARM, {0.46F, 1.47F, 0}},
    {'w', SN_NONE, {0.6F, 1.47F, 0}},
    {'h', SN_ROLE_HAND, {0.72F, 1.47F, 0}},
    {'m', SN_NONE, {0.74F, 1.47F, 0}},
    {'x', SN_ROLE_INDEX, {0.81F, 1.47F, 0}},
    {'y', SN_ROLE_INDEX + 1, {0.85F, 1.47F, 0}},
    {'z', SN_ROLE_INDEX + 2, {0.88F, 1.47F, 0}},
    {'i', SN_ROLE_THUMB, {0.75F, 1.46F, 0.03F}}, /* hangs from the hand */
    {'j', SN_ROLE_THUMB + 1, {0.78F, 1.45F, 0.06F}},
    {'q', SN_NONE, {0.9F, 1.47F, 0}},
};

typedef struct rig_builder {
    rig_desc desc;
    rig *made;
    sn_node nodes[MOST_NODES];
    sn_vec3 at[MOST_NODES];
    sn_quat turns[MOST_NODES];
    char names[MOST_NODES][NAME_SIZE];
    int32_t by_code[128];
    int32_t count;
} rig_builder;

static sn_vec3 shaped(const rig_desc *desc, sn_vec3 at, int side) {
    if (desc->stocky && at.y < 0.96F) at = (sn_vec3){1.8F * at.x, at.y, 1.3F * at.z};
    if (desc->stocky) at.y = at.y < 0.11F ? 1.3F * at.y : at.y < 0.6F ? 0.33F + 0.4F * (at.y - 0.5F) : at.y - 0.4F;
    if (side) at.x = -at.x;
    return vec3_scale(at, desc->unit);
}

static void add_line(rig_builder *b, const char *line, int32_t parent, int side) {
    for (; *line; line = strchr(line, ',') + 1) {
        const rig_joint *joint = joints;
        while (joint->code != *line) joint++;
        int32_t node = b->count++;
        if (joint->role == SN_ROLE_THUMB) parent = b->by_code['h'];
        int before = (int)strcspn(line + 1, "%,");
        const char *after = line + 1 + before + (line[1 + before] == '%');
        snprintf(b->names[node], NAME_SIZE, "%.*s%s%.*s", before, line + 1,
                 line[1 + before] == '%' ? styles[b->desc.family].sides[side] : "", (int)strcspn(after, ","), after);
        b->at[node] = shaped(&b->desc, joint->at, side);
        b->turns[node] = b->desc.seed ? random_rotation(&b->desc.seed) : quat_identity();
        b->nodes[node] = (sn_node){b->names[node], parent, transform_identity(), SN_NONE};
        b->by_code[(int)joint->code] = parent = node;
        if (joint->role != SN_NONE) b->made->roles[joint->role + side * SN_ROLE_RIGHT] = node;
    }
}

static void fold(rig_builder *b) {
    for (int32_t node = b->count; node-- > 0;) {
        int32_t parent = b->nodes[node].parent;
        if (parent == SN_NONE || parent != node - 1) continue;
        sn_vec3 bone = vec3_normalize_or(vec3_sub(b->at[node], b->at[parent]), VEC3(0, 1, 0));
        b->turns[node] = b->turns[parent] = quat_between(VEC3(1, 0, 0), bone);
        if (node + 1 < b->count && b->nodes[node + 1].parent == node)
            b->turns[node] =
                quat_between(VEC3(1, 0, 0), vec3_normalize_or(vec3_sub(b->at[node + 1], b->at[node]), bone));
    }
}

static sn_skeleton *skeleton_of(const rig_builder *b) {
    sn_skeleton_desc desc = {.nodes = b->nodes, .node_count = (uint32_t)b->count, .simd = b->desc.simd};
    return sn_skeleton_create(&desc, NULL);
}

static void set_locals(rig_builder *b) {
    sn_quat stand = b->desc.z_up ? quat_from_axis_angle(VEC3(1, 0, 0), (float)SN_PI / 2) : quat_identity();
    for (int32_t node = 0; node < b->count; node++) {
        int32_t parent = b->nodes[node].parent;
        sn_quat inverse = parent == SN_NONE ? stand : quat_conjugate(b->turns[parent]);
        b->nodes[node].rest.position =
            quat_rotate(inverse, parent == SN_NONE ? b->at[node] : vec3_sub(b->at[node], b->at[parent]));
        b->nodes[node].rest.rotation = quat_mul(inverse, b->turns[node]);
    }
}

rig rig_create(rig_desc desc) {
    rig made = {0};
    rig_builder b = {.desc = desc, .made = &made};
    if (desc.unit == 0) b.desc.unit = 1;
    for (int role = 0; role < SN_ROLE_COUNT; role++) made.roles[role] = SN_NONE;
    const rig_style *style = &styles[desc.family];
    add_line(&b, style->trunk, SN_NONE, 0);
    for (int i = 0; i < 4; i++)
        add_line(&b, i < 2 ? style->leg : style->arm, b.by_code[(int)style->hangers[i / 2]], i % 2);
    if (desc.folded) fold(&b);
    set_locals(&b);

    sn_transform t_pose[MOST_NODES];
    for (int32_t node = 0; node < b.count; node++) {
        t_pose[node] = b.nodes[node].rest;
        if (desc.folded) b.nodes[node].rest.rotation = quat_identity();
    }
    for (int side = 0; side < 2; side++) {
        int32_t arm = made.roles[SN_ROLE_UPPER_ARM + side * SN_ROLE_RIGHT];
        sn_vec3 axis = quat_rotate(quat_conjugate(b.turns[arm]), VEC3(0, 0, side ? 1.0F : -1.0F));
        b.nodes[arm].rest.rotation = quat_mul(b.nodes[arm].rest.rotation, quat_from_axis_angle(axis, desc.arms_down));
    }
    made.skeleton = skeleton_of(&b);
    made.pose = made.skeleton ? sn_pose_create(made.skeleton, NULL) : NULL;
    made.t_pose = made.pose ? sn_pose_create(made.skeleton, NULL) : NULL;
    for (int32_t node = 0; made.t_pose && node < b.count; node++)
        sn_pose_set_transform(made.t_pose, node, t_pose[node]);
    return made;
}

void rig_destroy(rig *made) {
    sn_pose_destroy(made->pose);
    sn_pose_destroy(made->t_pose);
    sn_skeleton_destroy(made->skeleton);
}

sn_vec3 rig_at(const rig *made, int role) {
    sn_mat4 matrix = sn_pose_node_matrix(made->pose, made->roles[role]);
    return mat4_column(&matrix, 3);
}

sn_vec3 rig_direction(const rig *made, int role) {
    return vec3_normalize_or(vec3_sub(rig_at(made, role + 1), rig_at(made, role)), VEC3(0, 0, 0));
}

static sn_quat model_rotation(const sn_pose *pose, int32_t node) {
    sn_mat4 matrix = sn_pose_node_matrix(pose, node);
    return sn_quat_from_mat4(&matrix);
}

sn_quat rig_turn(const rig *made, int role) {
    return quat_mul(model_rotation(made->pose, made->roles[role]),
                    quat_conjugate(model_rotation(made->t_pose, made->roles[role])));
}

void rig_bend(rig *made, int role, sn_vec3 radians) {
    int32_t node = made->roles[role];
    if (node == SN_NONE) return;
    sn_quat axes = model_rotation(made->t_pose, node);
    sn_quat turn = quat_mul(quat_conjugate(axes), quat_mul(quat_from_euler(radians, SN_EULER_YXZ), axes));
    sn_pose_set_rotation(made->pose, node, quat_mul(sn_pose_rotation(made->pose, node), turn));
}

void rig_strike_pose(rig *made, uint64_t *seed) {
    sn_pose_copy(made->t_pose, made->pose);
    for (int role = 0; role < SN_ROLE_COUNT; role++) {
        sn_vec3 angles = random_vec3(seed, 0.3F);
        float hinge = random_between(seed, 0.1F, 1.2F);
        if (role == SN_ROLE_LOWER_LEG || role == SN_ROLE_LOWER_LEG + SN_ROLE_RIGHT) angles = VEC3(hinge, 0, 0);
        if (role == SN_ROLE_LOWER_ARM) angles = VEC3(0, -hinge, 0);
        if (role == SN_ROLE_LOWER_ARM + SN_ROLE_RIGHT) angles = VEC3(0, hinge, 0);
        rig_bend(made, role, angles);
    }
}

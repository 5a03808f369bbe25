import unittest

from format_harness import FormatTest, skip_if_left_out
from harness import position


def source(name, values, params="X", kind="float"):
    array = {"name": "Name_array", "IDREF": "IDREF_array"}.get(kind, "float_array")
    stride = 16 if kind == "float4x4" else len(params.split())
    count = len(values.split())
    return (f'<source id="{name}"><{array} id="{name}-array" count="{count}">\n  {values} </{array}><technique_common>'
            f'<accessor source="#{name}-array" count="{count // stride}" stride="{stride}">'
            + "".join(f'<param name="{param}" type="{kind}"/>' for param in params.split())
            + "</accessor></technique_common></source>")


def animation(name, target, times, values):
    return (f'<animation id="{name}">{source(name + "-in", times, "TIME")}{source(name + "-out", values)}'
            f'<sampler id="{name}-sampler"><input semantic="INPUT" source="#{name}-in"/>'
            f'<input semantic="OUTPUT" source="#{name}-out"/></sampler>'
            f'<channel source="#{name}-sampler" target="{target}"/></animation>')


# Centimetres with Z up. Both bones are called Bone, and only the second holds vertices: all but the first.
COLLADA = f"""<?xml version="1.0"?><!-- a <comment> -->
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis> Z_UP </up_axis></asset>
<library_geometries><geometry id="shape"><mesh>
  {source("points", "0 0 0  100 0 0  0 0 100", "X Y Z")}
  {source("uv0", "0 0  1 0  0 1", "S T")}{source("uv1", "0.25 0.25  0.25 0.25  0.25 0.25", "S T")}
  <vertices id="corners"><input semantic="POSITION" source="#points"/></vertices>
  <triangles count="1"><input semantic="VERTEX" source="#corners" offset="0"/>
    <input semantic="TEXCOORD" source="#uv0" offset="0" set="0"/>
    <input semantic="TEXCOORD" source="#uv1" offset="0" set="1"/>
    <p> 0 1 2 </p></triangles></mesh></geometry></library_geometries>
<library_controllers><controller id="skin"><skin source="#shape">
  {source("joints", "lower", "JOINT", "name")}{source("weights", "1", "WEIGHT")}
  {source("binds", "1 0 0 0  0 1 0 0  0 0 1 0  0 0 0 1", "TRANSFORM", "float4x4")}
  <joints><input semantic="JOINT" source="#joints"/><input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
  <vertex_weights count="3"><input semantic="JOINT" source="#joints" offset="0"/>
    <input semantic="WEIGHT" source="#weights" offset="1"/><vcount> 0 1 1 </vcount><v> 0 0 0 0 </v></vertex_weights>
</skin></controller></library_controllers>
<library_animations>{animation("x", "lower/move.X", "1 3", "0 200")}{animation("z", "lower/move.Z", "1 2", "0 300")}
</library_animations>
<library_animation_clips>
  <animation_clip name="slide &amp; stop" start="2" end="2.5"><instance_animation url="#x"/></animation_clip>
</library_animation_clips>
<library_visual_scenes><visual_scene id="scene">
  <node id="upper" sid="upper" name="Bone" type="JOINT">
    <node id="lower" sid="lower" name="Bone" type="JOINT"><translate sid="move"> 0 0 0 </translate></node></node>
  <node id="node-7" name="My Body">
    <instance_controller url="#skin"><skeleton>#upper</skeleton></instance_controller></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


def shape(name, points):
    return (f'<geometry id="{name}" name="{name}"><mesh>{source(name + "-points", points, "X Y Z")}'
            f'<vertices id="{name}-corners"><input semantic="POSITION" source="#{name}-points"/></vertices>'
            f'<triangles count="1"><input semantic="VERTEX" source="#{name}-corners" offset="0"/><p>0 1 2</p>'
            "</triangles></mesh></geometry>")


# An object with a morph, which also turns once.
MORPHING = f"""<COLLADA version="1.4.1">
<library_geometries>{shape("Face-mesh", "0 0 0 1 0 0 0 1 0")}{shape("Smile", "0 0 0 3 0 0 0 1 0")}</library_geometries>
<library_controllers><controller id="Face-morph"><morph source="#Face-mesh" method="NORMALIZED">
  {source("Face-targets", "Smile", "IDREF", "IDREF")}{source("Face-weights", "0.5", "MORPH_WEIGHT")}
  <targets><input semantic="MORPH_TARGET" source="#Face-targets"/>
    <input semantic="MORPH_WEIGHT" source="#Face-weights"/>
  </targets></morph></controller></library_controllers>
<library_animations>{animation("smile", "Face-weights(0)", "0 4", "0 1")}
  {animation("turn", "Face/spin.ANGLE", "0 4", "0 360")}</library_animations>
<library_visual_scenes><visual_scene id="scene"><node id="Face" name="My Face"><rotate sid="spin">0 0 1 0</rotate>
  <instance_controller url="#Face-morph"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""

X3D = """<?xml version="1.0"?><X3D version="3.0" profile="Immersive"><Scene>
<Transform DEF="Door_TRANSFORM" translation="0 0 5"><Transform DEF="Door_ifs_TRANSFORM">
<Group DEF="group_ME_Plane"><Shape>
<IndexedFaceSet coordIndex="0 1 2 3 -1"><Coordinate point="0 0 0 1 0 0 1 1 0 0 1 0"/></IndexedFaceSet>
</Shape></Group></Transform></Transform></Scene></X3D>"""

SMD = """version 1\nnodes\n0 "root" -1\n1 "tip" 0\nend
skeleton\ntime 0\n0 0 0 0 0 0 0\n1 0 0 2 0 0 0\ntime 1\n0 0 0 0 0 0 0\n1 0 0 4 0 0 0\nend\n"""


class Assimp(FormatTest):
    def setUp(self):
        super().setUp()
        self.collada = self.write("a.DAE", COLLADA)
        skip_if_left_out(self.collada)

    def test_collada_comes_in_metres_with_y_up_under_the_artists_names(self):
        sample, = self.samples(self.collada, "--vertices")
        self.assertEqual([node["name"] for node in sample["nodes"]][1:], ["Bone", "Bone", "My Body"])
        self.assertNear(sample["nodes"][2]["world"][:3], (1, 0, 0))
        self.assertRows(sample["meshes"][0]["positions"], [(0, 0, 0), (1, 0, 0), (0, 1, 0)])

    def test_all_channels_make_the_first_clip_and_named_ones_follow(self):
        self.assertEqual([(clip["name"], clip["duration"]) for clip in self.info(self.collada)["clips"]],
                         [("default", 2), ("slide & stop", 0.5)])
        self.assertRows(self.points(self.collada, 1), [(0, 0, 0), (2, 3, 0), (1, 4, 0)])
        self.assertNear(self.points(self.collada, 0.25, "#1")[1], (2.25, 0, 0))

    def test_a_mesh_morphs_and_makes_whole_turns(self):
        file = self.write("b.dae", MORPHING)
        self.assertEqual(self.sinew("info", file).stderr, "")
        self.assertNear(self.points(file)[1], (2, 0, 0))
        self.assertNear(self.points(file, 1)[1], (0, 1.5, 0), 2e-3)
        self.assertNear(self.points(file, 3)[1], (0, -2.5, 0), 3e-3)
        glb = self.exported(file).json["meshes"][0]
        self.assertEqual((glb["extras"]["targetNames"], [*glb["primitives"][0]["attributes"]]),
                         (["Smile"], ["POSITION"]))

    def test_weights_alone_make_clips_however_they_are_addressed(self):
        clips = ('<library_animation_clips><animation_clip name="grin" start="2" end="4">'
                 '<instance_animation url="#smile"/></animation_clip></library_animation_clips></COLLADA>')
        still = MORPHING.replace(animation("turn", "Face/spin.ANGLE", "0 4", "0 360"), "").replace("</COLLADA>", clips)
        for target in ("Face-weights(0)", "Face-weights", "Face-morph/Face-weights-array(0)", "Smile/value"):
            file = self.write("b.dae", still.replace("Face-weights(0)", target).replace("<p>0 1 2", "<p>1 2 0"))
            self.assertRows(self.points(file, 1), [(1.5, 0, 0), (0, 1, 0), (0, 0, 0)])
            self.assertNear(self.points(file, 1, "grin")[0], (2.5, 0, 0))
        self.assertNear(self.points(self.write("b.dae", still.replace("NORMALIZED", "RELATIVE")), 4)[1], (4, 0, 0))

    def test_a_skin_over_morphs_keeps_its_mesh(self):
        text = COLLADA.replace('<skin source="#shape">', '<skin source="#shapes">').replace(
            "</library_controllers>",
            '<controller id="shapes"><morph source="#shape"/></controller></library_controllers>')
        self.assertNear(self.points(self.write("b.dae", text), 1)[1], (2, 3, 0))

    def test_every_uv_set_is_kept(self):
        glb = self.exported(self.collada)
        self.assertRows(glb.attribute("TEXCOORD_0"), [(0, 1), (1, 1), (0, 0)])
        self.assertRows(glb.attribute("TEXCOORD_1"), [(0.25, 0.75)] * 3)

    def test_x3d_loses_its_exporters_wrappers(self):
        file = self.write("a.x3d", X3D)
        info = self.info(file)
        self.assertEqual(([node["name"] for node in info["nodes"]][1:], info["meshes"][0]["node"]), (["Door"], "Door"))
        self.assertRows(sorted(self.points(file)), [(0, 0, 5), (0, 1, 5), (1, 0, 5), (1, 1, 5)])

    def test_smd_stands_up(self):
        sample, = self.samples(self.write("a.smd", SMD), "--clip", "#0", "--progress", 1)
        self.assertNear(position(sample, "tip"), (0, 4, 0))

    def test_its_file_access_is_confined_and_recorded(self):
        library = self.write("private.mtl", "newmtl red\nKd 1 0 0\n")
        file = self.write("model/a.obj", "mtllib ../private.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")

        def is_red(*args):
            surfaces = [material["pbrMetallicRoughness"] for material in self.exported(file, *args).json["materials"]]
            return [1, 0, 0, 1] in [surface.get("baseColorFactor") for surface in surfaces]

        self.assertIn("outside the model's folder", self.sinew("info", file).stderr)
        self.assertFalse(is_red())
        self.assertTrue(is_red("--allow-path", "."))
        self.refused("build", file, "--allow-path", ".", "-o", library, status=2, naming=["overwrite"])

    def test_damage_is_reported(self):
        self.refused("info", self.write("cut.dae", COLLADA[:600]), naming=["cut.dae", "line ", "truncated"])
        self.refused("info", self.write("other.dae", X3D), naming=["other.dae", "not Collada"])
        self.refused("info", self.write("bad.dae", COLLADA.replace("100 0 0", "100 x 0")), naming=["bad.dae", "number"])


if __name__ == "__main__":
    unittest.main()

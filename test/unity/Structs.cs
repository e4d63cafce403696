// An engine whose state is in stand-ins for Unity's types: their fields, and one property of each troublesome kind.
#pragma warning disable CS0169, CS0649 // Only reflection uses the private fields.
using System.Runtime.InteropServices;
using System.Text.Json;
using EngineHarness;
using UnityEngine;

Kit.Serve(new Structs());

sealed class State
{
    public Vector3 Position;
    public List<Vector3> Path = [];
    public Vector3? Target, Aim;
    public Color Tint;
    public Color32 Pixel;
    public Vector2Int Cell;
    public Rect Area;
    public Bounds Box;
    public UnityEngine.Random.State Random;
    public Unity.Mathematics.float3 Velocity;
    public Space Space;
}

sealed class Structs : Engine
{
    object? sent;
    State? reloaded;

    public override string Name => "structs";
    public override string Version => "1";

    public override void NewGame(JsonElement options) { }
    public override void Tick(double dt, JsonElement? input) { }
    public override Checkpoint Checkpoint() => new(new { sent, reloaded });

    public override void Command(string op, JsonElement args)
    {
        sent = op == "component" ? new Component() : args.Deserialize<State>(Kit.Json);
        if (sent is State)
            reloaded = JsonSerializer.Deserialize<State>(JsonSerializer.Serialize(sent, Kit.Json), Kit.Json);
    }
}

namespace UnityEngine
{
    enum Space { World, Self }

    struct Vector3
    {
        public float x, y, z;
        public Vector3 normalized => this;
    }

    struct Color
    {
        public float r, g, b, a;
        public Color linear => this;
    }

    [StructLayout(LayoutKind.Explicit)]
    struct Color32
    {
        [FieldOffset(0)] int rgba;
        [FieldOffset(0)] public byte r;
        [FieldOffset(1)] public byte g;
        [FieldOffset(2)] public byte b;
        [FieldOffset(3)] public byte a;
    }

    struct Vector2Int
    {
        int m_X, m_Y;
        public int sqrMagnitude => m_X * m_X + m_Y * m_Y;
    }

    struct Rect
    {
        float m_XMin, m_YMin, m_Width, m_Height;
        public float x { get => m_XMin; set => m_XMin = value; }
    }

    struct Bounds
    {
        Vector3 m_Center, m_Extents;
    }

    static class Random
    {
        public struct State
        {
            int s0, s1, s2, s3;
        }
    }

    class Object
    {
        IntPtr m_CachedPtr;
    }

    class Component : Object { }
}

namespace Unity.Mathematics
{
    struct float3
    {
        public float x, y, z;
        public float3 zyx { get => new() { x = z, y = y, z = x }; set => (z, y, x) = (value.x, value.y, value.z); }
    }
}
